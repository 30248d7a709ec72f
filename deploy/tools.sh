#!/usr/bin/env bash
# Installs the programs named, where they are missing: into .tools with micromamba, or else with apt as root.
set -uo pipefail
cd "$(dirname "$0")/.."
PATH="$PWD/.tools/bin:$PATH"

present() {
  case $1 in
    redis-server) command -v redis-server || command -v valkey-server ;;
    docker-compose) docker compose version || command -v docker-compose ;;
    shaka-player) test -d .tools/node_modules/shaka-player ;;
    *) command -v "$1" ;;
  esac >/dev/null 2>&1
}
conda() {
  command -v micromamba >/dev/null || return 1
  if [ -d .tools/conda-meta ]; then verb=install; else verb=create; fi
  micromamba "$verb" --quiet --yes --prefix "$PWD/.tools" --override-channels --channel conda-forge "$1"
}
debian() {
  [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null && apt-get update -qq &&
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

status=0
for tool in "$@"; do
  present "$tool" || case $tool in
    redis-server) conda redis-server || debian redis-server ;;
    weed) conda seaweedfs ;;
    grpcurl | docker-compose) conda "$tool" ;;
    shaka-player) { command -v npm >/dev/null || debian npm; } &&
      npm install --silent --no-save --ignore-scripts --prefix .tools shaka-player@5.3.8 ;;
    *) debian "$tool" ;;
  esac
  present "$tool" || { echo "could not install $tool; put it on PATH to run its tests" >&2; status=1; }
done
exit $status
