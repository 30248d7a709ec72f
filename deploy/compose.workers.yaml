# Adds workers from another host. Set MAIN_HOST in deploy/.env, on both hosts, to the main host's private address.
#   main host:   docker compose -f compose.yaml -f compose.workers.yaml up -d
#   other host:  docker compose -f compose.yaml -f compose.workers.yaml up -d --no-deps extractor
services:
  redis:
    ports: ["${MAIN_HOST:?set MAIN_HOST to the main host's private address}:6379:6379"]
  store:
    ports: ["${MAIN_HOST}:8333:8333"]
  extractor:
    environment:
      HEROFRAME_REDIS_URL: redis://:${REDIS_PASSWORD}@${MAIN_HOST}:6379/0
      HEROFRAME_STORE_ENDPOINT: http://${MAIN_HOST}:8333
