# The platform on one host. `make up` writes the secrets to deploy/.env and starts it.
name: heroframe

x-restart: &restart
  restart: unless-stopped
  logging: { driver: local }

x-role: &role
  <<: *restart
  image: heroframe:cpu
  build: { context: .., dockerfile: docker/Dockerfile }
  # The operator's own settings: tenants, buckets, limits.
  env_file: [{ path: settings.env, required: false }]
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  depends_on:
    redis: { condition: service_healthy }
    store: { condition: service_healthy }

x-environment: &environment
  HEROFRAME_HOST: 0.0.0.0
  HEROFRAME_REDIS_URL: redis://:${REDIS_PASSWORD:?run make secrets}@redis:6379/0
  HEROFRAME_STORE_URL: s3://heroframe
  HEROFRAME_STORE_ENDPOINT: http://store:8333
  HEROFRAME_STORE_ACCESS_KEY_ID: heroframe
  HEROFRAME_STORE_SECRET_ACCESS_KEY: ${STORE_SECRET:?run make secrets}
  HEROFRAME_SERVICE_KEY: ${HEROFRAME_SERVICE_KEY:?run make secrets}

x-healthcheck: &healthcheck
  interval: 15s
  timeout: 10s
  start_period: 120s

services:
  gateway:
    <<: *role
    command: [heroframe, serve, gateway]
    environment:
      <<: *environment
      HEROFRAME_API_KEY: ${HEROFRAME_API_KEY:?run make secrets}
      HEROFRAME_PORT: "50051"
      HEROFRAME_HTTP_PORT: "8080"
      HEROFRAME_METRICS_HOST: 0.0.0.0
      HEROFRAME_METRICS_PORT: "9090"
      HEROFRAME_EXTRACTOR_ADDRESS: extractor:50052
      HEROFRAME_SCORER_ADDRESS: scorer:50053
      HEROFRAME_FUSER_ADDRESS: fuser:50054
    ports: ["50051:50051", "8080:8080"]
    healthcheck:
      <<: *healthcheck
      test: [CMD, heroframe, health, "http://127.0.0.1:9090/health"]

  extractor:
    <<: *role
    command: [heroframe, serve, extractor]
    environment: { <<: *environment, HEROFRAME_PORT: "50052" }
    healthcheck:
      <<: *healthcheck
      test: [CMD, heroframe, health, "127.0.0.1:50052"]

  scorer:
    <<: *role
    command: [heroframe, serve, scorer]
    environment: { <<: *environment, HEROFRAME_PORT: "50053" }
    healthcheck:
      <<: *healthcheck
      test: [CMD, heroframe, health, "127.0.0.1:50053"]

  fuser:
    <<: *role
    command: [heroframe, serve, fuser]
    environment: { <<: *environment, HEROFRAME_PORT: "50054" }
    healthcheck:
      <<: *healthcheck
      test: [CMD, heroframe, health, "127.0.0.1:50054"]

  redis:
    <<: *restart
    image: redis:7.2-alpine
    # Every write is on disk before it is acknowledged, and nothing is ever evicted.
    command:
      - redis-server
      - --bind
      - 0.0.0.0
      - --port
      - "6379"
      - --dir
      - /data
      - --requirepass
      - ${REDIS_PASSWORD:?run make secrets}
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --maxmemory-policy
      - noeviction
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run make secrets}
    volumes: ["redis:/data"]
    healthcheck:
      <<: *healthcheck
      interval: 3s
      test: [CMD, redis-cli, -e, -p, "6379", ping]

  store:
    <<: *restart
    image: chrislusf/seaweedfs:4.18
    entrypoint: [weed]
    # Only the S3 port asks for a key, so only it leaves the container.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.port=9333
      - -master.volumeSizeLimitMB=1024
      - -volume.port=8380
      - -volume.max=0
      - -volume.preStopSeconds=0
      - -filer.port=8888
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: heroframe
      AWS_SECRET_ACCESS_KEY: ${STORE_SECRET:?run make secrets}
    volumes: ["store:/data"]
    healthcheck:
      <<: *healthcheck
      interval: 3s
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]

  prometheus:
    <<: *restart
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    volumes:
      - ./monitoring/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9091:9090"]

  grafana:
    <<: *restart
    profiles: [monitoring]
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run make secrets}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/heroframe.json
    volumes:
      - ./monitoring/datasource.yaml:/etc/grafana/provisioning/datasources/heroframe.yaml:ro
      - ./monitoring/dashboard.json:/etc/grafana/heroframe.json:ro
      - grafana:/var/lib/grafana
    ports: ["127.0.0.1:3000:3000"]

volumes:
  redis:
  store:
  prometheus:
  grafana:
