# It builds only once secrets.env, tls.crt and tls.key lie beside it: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: snapfind

resources:
  - ../base
  - network-policies.yaml

images:
  - {name: snapfind, newName: registry.example.com/snapfind, newTag: 0.1.0}

configMapGenerator:
  - name: snapfind
    behavior: merge
    envs: [settings.env]
secretGenerator:
  - name: snapfind
    behavior: merge
    envs: [secrets.env]
  - name: gateway-tls
    type: kubernetes.io/tls
    files: [tls.crt, tls.key]

patches:
  - path: gateway-tls.yaml
  - path: spread.yaml
    target: {kind: Deployment}
  - target: {kind: HorizontalPodAutoscaler}
    patch: |
      - {op: replace, path: /spec/minReplicas, value: 2}
