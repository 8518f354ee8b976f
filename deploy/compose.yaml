# The whole stack on one Docker host. It needs three secrets in deploy/.env: see docs/deployment.md.
name: snapfind

x-settings:
  - &every-process
    SNAPFIND_NAMESPACE: snapfind
    SNAPFIND_LOG_FORMAT: json
    SNAPFIND_OTLP_ENDPOINT: ${SNAPFIND_OTLP_ENDPOINT:-}
  - &listening
    <<: *every-process
    SNAPFIND_HOST: 0.0.0.0
    SNAPFIND_GRPC_PORT: 8081
    SNAPFIND_METRICS_PORT: 9090
    SNAPFIND_INTERNAL_TOKEN: ${SNAPFIND_INTERNAL_TOKEN:?set it in deploy/.env}
  - &postgres
    SNAPFIND_DATABASE_URL: postgresql://snapfind:${STORE_PASSWORD:?set it in deploy/.env}@postgres:5432/snapfind
  - &blobs
    SNAPFIND_BLOBS_URL: s3://snapfind
    SNAPFIND_S3_ENDPOINT: http://blobs:8333
    SNAPFIND_S3_ACCESS_KEY: snapfind
    SNAPFIND_S3_SECRET_KEY: ${STORE_PASSWORD}
  - &redis
    SNAPFIND_REDIS_URL: redis://:${STORE_PASSWORD}@redis:7000,redis://:${STORE_PASSWORD}@redis:7001
  - &search
    SNAPFIND_SEARCH_URL: http://search:9200

x-snapfind: &snapfind
  image: snapfind
  pull_policy: never # `migrate` builds it
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-service: &service
  <<: *snapfind
  restart: unless-stopped
  stop_grace_period: 25s
  depends_on:
    migrate: {condition: service_completed_successfully}
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - |
        import grpc, os
        from grpc_health.v1 import health_pb2 as pb, health_pb2_grpc as rpc
        channel = grpc.insecure_channel("127.0.0.1:" + os.environ["SNAPFIND_GRPC_PORT"])
        answer = rpc.HealthStub(channel).Check(pb.HealthCheckRequest(), timeout=25)
        raise SystemExit(answer.status != answer.SERVING)
    interval: 10s
    start_period: 5m

x-patience: &patience {interval: 5s, start_period: 3m}

services:
  migrate:
    <<: *snapfind
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: [migrate]
    restart: on-failure:5 # the bucket's port opens before it takes writes
    environment:
      <<: [*every-process, *postgres, *blobs]
      SNAPFIND_ADMIN_KEY: ${SNAPFIND_ADMIN_KEY:?set it in deploy/.env}
    depends_on:
      postgres: {condition: service_healthy}
      blobs: {condition: service_healthy}
      redis: {condition: service_healthy}
      search: {condition: service_healthy}
      broker: {condition: service_started}

  gateway:
    <<: *service
    command: [serve, gateway]
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:8081:8081"]
    environment:
      <<: [*listening, *postgres, *blobs, *redis]
      SNAPFIND_PORT: 8080
      SNAPFIND_WORKERS: 16
      SNAPFIND_FEATURES_ADDRESS: dns:///features:8081
      SNAPFIND_QUANTIZER_ADDRESS: dns:///quantizer:8081
      SNAPFIND_INDEX_ADDRESS: dns:///index:8081
      SNAPFIND_VERIFIER_ADDRESS: dns:///verifier:8081
      SNAPFIND_SPEECH_ADDRESS: dns:///speech:8081
      SNAPFIND_EXEMPLARS_ADDRESS: dns:///exemplars:8081
      SNAPFIND_TEXT_ADDRESS: dns:///text:8081
  features:
    <<: *service
    command: [serve, features]
    environment: *listening
  quantizer:
    <<: *service
    command: [serve, quantizer]
    environment: {<<: [*listening, *postgres, *blobs]}
  index:
    <<: *service
    command: [serve, index]
    environment: {<<: [*listening, *postgres, *blobs, *redis]}
  verifier:
    <<: *service
    command: [serve, verifier]
    environment: {<<: [*listening, *postgres, *blobs]}
  speech:
    <<: *service
    command: [serve, speech]
    environment: *listening
  exemplars:
    <<: *service
    command: [serve, exemplars]
    environment: {<<: [*listening, *postgres, *blobs, *redis, *search]}
  text:
    <<: *service
    command: [serve, text]
    environment: {<<: [*listening, *postgres, *search]}
  worker:
    <<: *service
    command: [worker]
    stop_grace_period: 2m
    environment:
      <<: [*listening, *postgres, *blobs, *redis, *search]
      SNAPFIND_BROKER_URL: redis://:${STORE_PASSWORD}@broker:6379

  postgres:
    image: postgres:18
    restart: unless-stopped
    command: [-c, max_connections=300]
    environment:
      POSTGRES_USER: snapfind
      POSTGRES_PASSWORD: ${STORE_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      <<: *patience
      test: [CMD, pg_isready, --host=127.0.0.1, --username=snapfind]
  blobs: # makes the bucket on the first write
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    entrypoint: [weed, server]
    command:
      - -dir=/data
      - -ip=127.0.0.1 # of its parts, only S3 checks keys, and only S3 is reachable
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=1000
      - -volume.max=100
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: snapfind
      AWS_SECRET_ACCESS_KEY: ${STORE_PASSWORD}
    volumes: ["blobs:/data"]
    healthcheck:
      <<: *patience
      test: [CMD, wget, -q, -O-, "http://127.0.0.1:8333/status"]
  redis:
    image: redis:8.8
    restart: unless-stopped
    user: redis
    entrypoint: [bash, /scripts/redis-cluster.sh]
    environment:
      REDISCLI_AUTH: ${STORE_PASSWORD}
    volumes: ["./kubernetes/development/stores/redis-cluster.sh:/scripts/redis-cluster.sh:ro"]
    healthcheck:
      <<: *patience
      test: [CMD, test, -e, formed]
  search:
    image: opensearchproject/opensearch:3.5.0
    restart: unless-stopped
    environment:
      discovery.type: single-node
      node.store.allow_mmap: "false" # needs no sysctl on the host
      OPENSEARCH_JAVA_OPTS: -Xms512m -Xmx512m
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
    volumes: ["search:/usr/share/opensearch/data"]
    healthcheck:
      <<: *patience
      test: [CMD, curl, -fs, "http://127.0.0.1:9200/_cluster/health"]
  broker:
    image: redis:8.8
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${STORE_PASSWORD}"]

  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./monitoring/prometheus-compose.yaml:/etc/prometheus/prometheus.yml:ro
      - ./monitoring/alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - prometheus:/prometheus
  grafana:
    profiles: [monitoring]
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${STORE_PASSWORD}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    volumes:
      - ./monitoring/grafana/datasource.yaml:/etc/grafana/provisioning/datasources/snapfind.yaml:ro
      - ./monitoring/grafana/provider.yaml:/etc/grafana/provisioning/dashboards/snapfind.yaml:ro
      - ./monitoring/grafana/dashboard.json:/etc/grafana/dashboards/snapfind.json:ro

volumes:
  postgres:
  blobs:
  search:
  prometheus:
