# Everything in one namespace of a laptop's cluster. The secrets are public: never expose it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: snapfind

resources:
  - ../base
  - network-policy.yaml
  - stores/postgres.yaml
  - stores/blobs.yaml
  - stores/redis.yaml
  - stores/search.yaml
  - stores/broker.yaml

configMapGenerator:
  - name: snapfind
    behavior: merge
    literals:
      - SNAPFIND_BLOBS_URL=s3://snapfind
      - SNAPFIND_S3_ENDPOINT=http://blobs:8333
  - name: redis-scripts
    files: [stores/redis-cluster.sh]
secretGenerator:
  - name: snapfind
    behavior: merge
    literals:
      - STORE_PASSWORD=development
      - SNAPFIND_DATABASE_URL=postgresql://snapfind:development@postgres:5432/snapfind
      - SNAPFIND_S3_ACCESS_KEY=snapfind
      - SNAPFIND_S3_SECRET_KEY=development
      - SNAPFIND_REDIS_URL=redis://:development@redis:7000,redis://:development@redis:7001
      - SNAPFIND_SEARCH_URL=http://search:9200
      - SNAPFIND_BROKER_URL=redis://:development@broker:6379
      - SNAPFIND_INTERNAL_TOKEN=development-only-internal-token-00
      - SNAPFIND_ADMIN_KEY=development-only-admin-key-000000

patches:
  - path: restricted-store.yaml
    target: {kind: StatefulSet}
  # Small requests and one replica each, so that it all fits on one node.
  - target: {kind: Deployment}
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/resources/requests
        value: {cpu: 100m, memory: 256Mi}
  - target: {kind: HorizontalPodAutoscaler}
    patch: |
      - {op: replace, path: /spec/maxReplicas, value: 1}
