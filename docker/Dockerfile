# CPU:   docker build -f docker/Dockerfile -t heroframe:cpu .
# CUDA:  docker build -f docker/Dockerfile -t heroframe:cuda --build-arg RUNTIME=gpu .
# The CUDA libraries come as Python packages, so both images share one base: any with Python 3.11 or later.
ARG BASE=python:3.12-slim

FROM ${BASE} AS build
ARG RUNTIME=cpu
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE NOTICE ./
COPY services services
RUN python3 -m venv /opt/heroframe \
 && /opt/heroframe/bin/pip install --no-cache-dir -c constraints.txt ".[${RUNTIME}]"
# The networks are converted now, so that a container starts without the network. It holds both
# precisions, because a job keeps the one that it started with, whichever extractor takes it next.
RUN HEROFRAME_CACHE_DIR=/opt/heroframe/models /opt/heroframe/bin/heroframe fetch --precision int8 --precision fp16 \
 && chmod -R a+rX /opt/heroframe/models

FROM ${BASE}
COPY --from=build /opt/heroframe /opt/heroframe
ENV PATH=/opt/heroframe/bin:$PATH HEROFRAME_CACHE_DIR=/opt/heroframe/models HF_HUB_OFFLINE=1 HOME=/tmp
USER 10001:10001
WORKDIR /tmp
CMD ["heroframe", "--help"]
