apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: snapfind
labels:
  - pairs: {app.kubernetes.io/part-of: snapfind}
    includeTemplates: true

resources:
  - namespace.yaml
  - network-policies.yaml
  - migrate.yaml
  - services/gateway.yaml
  - services/features.yaml
  - services/quantizer.yaml
  - services/index.yaml
  - services/verifier.yaml
  - services/speech.yaml
  - services/exemplars.yaml
  - services/text.yaml
  - services/worker.yaml

# An overlay fills both. Their names end in a digest, so a change rolls the pods.
configMapGenerator:
  - name: snapfind
    literals:
      - SNAPFIND_NAMESPACE=snapfind
      - SNAPFIND_LOG_FORMAT=json
secretGenerator:
  - name: snapfind

patches:
  - path: autoscaling.yaml
    target: {kind: HorizontalPodAutoscaler}
  - path: pod/every-pod.yaml
    target: {kind: Deployment|Job}
  - path: pod/listening.yaml
    target: {kind: Deployment}
  - path: pod/grpc-probes.yaml
    target:
      kind: Deployment
      name: features|quantizer|index|verifier|speech|exemplars|text|worker

  # Each gives a store's secret, and the label that the network policies let through to it.
  - path: pod/uses-postgres.yaml
    target:
      kind: Deployment|Job
      name: gateway|quantizer|index|verifier|exemplars|text|worker|migrate
  - path: pod/uses-blobs.yaml
    target:
      kind: Deployment|Job
      name: gateway|quantizer|index|verifier|exemplars|worker|migrate
  - path: pod/uses-redis.yaml
    target: {kind: Deployment, name: gateway|index|exemplars|worker}
  - path: pod/uses-search.yaml
    target: {kind: Deployment, name: exemplars|text|worker}
  - path: pod/uses-broker.yaml
    target: {kind: Deployment, name: worker}
