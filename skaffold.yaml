apiVersion: skaffold/v4beta13
kind: Config
metadata:
  name: snapfind
build:
  artifacts:
    - image: snapfind
      docker:
        dockerfile: deploy/Dockerfile
  local:
    useBuildkit: true
manifests:
  kustomize:
    paths: [deploy/kubernetes/development]
deploy:
  kubectl:
    hooks:
      before:
        # A Job cannot be changed, and this one must run again with each image.
        - host:
            command:
              - sh
              - -c
              - kubectl --context "$SKAFFOLD_KUBE_CONTEXT" -n snapfind delete job migrate --ignore-not-found
  # The services restart until the stores are up and migrated.
  tolerateFailuresUntilDeadline: true
  statusCheckDeadlineSeconds: 900
portForward:
  - {resourceType: service, resourceName: gateway, namespace: snapfind, port: http, localPort: 8080}
  - {resourceType: service, resourceName: gateway, namespace: snapfind, port: grpc, localPort: 8081}
profiles:
  - name: production
    manifests:
      kustomize:
        paths: [deploy/kubernetes/production]
    patches:
      # The name that the overlay gives the image.
      - {op: replace, path: /build/artifacts/0/image, value: registry.example.com/snapfind}
