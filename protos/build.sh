#!/usr/bin/env bash
# Lints the protos and writes their Python stubs.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH="$PWD/.venv/bin:$PATH"

# Google's own protos come from googleapis-common-protos, which ships one of them under another name.
module=$(mktemp -d)
trap 'rm -r "$module"' EXIT
google=$(python -c 'import google.rpc, os; print(os.path.dirname(google.rpc.__path__[0]))')
mkdir -p "$module"/google/{api,rpc,longrunning}
cp "$google"/api/{annotations,client,field_behavior,http,launch_stage}.proto "$module/google/api"
cp "$google/rpc/status.proto" "$module/google/rpc"
cp "$google/longrunning/operations_proto.proto" "$module/google/longrunning/operations.proto"
cp -r protos/heroframe protos/buf.yaml "$module"

buf lint "$module"
python -m grpc_tools.protoc -I"$module" --python_out=services --mypy_out=quiet:services "$module"/heroframe/v1/*.proto
python -m grpc_tools.protoc -I"$module" --grpc_python_out=services "$module"/heroframe/v1/*service*.proto
