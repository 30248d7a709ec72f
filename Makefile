PYTHON ?= python3
# `make install DEVICE=cuda` installs ONNX Runtime for NVIDIA GPUs.
DEVICE ?= cpu
MOVIE ?= out/demo.mp4
BIN := .venv/bin
RUNTIME := $(if $(filter cuda,$(DEVICE)),gpu,cpu)
INSTALLED := .venv/installed-$(RUNTIME)
TRAINING := .venv/installed-training
export PATH := $(CURDIR)/.tools/bin:$(PATH)

COMPOSE := docker compose -f deploy/compose.yaml $(if $(filter cuda,$(DEVICE)),-f deploy/compose.gpu.yaml)

.PHONY: install run test tools lint stubs pins model quality reproduce bench bench-platform load chaos soak gpu-check secrets up down

install: $(TRAINING)
$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt uv
	# The two runtimes overwrite each other's files.
	rm -f .venv/installed-*; $(BIN)/uv pip uninstall --quiet -p .venv onnxruntime onnxruntime-gpu
	$(BIN)/uv pip install --quiet --compile-bytecode -p .venv -c constraints.txt -e '.[$(RUNTIME),evaluate,dev]'
	$(BIN)/python -m compileall -q services
	touch $@

# PyTorch is large, so `make run` does without it. Its CUDA libraries are its own choice, and so not in the pins.
$(TRAINING): $(INSTALLED)
	$(BIN)/python -m pip install --quiet torch==2.13.0
	$(BIN)/uv pip install --quiet -p .venv -c constraints.txt onnxscript==0.7.2 transformers==5.27.1
	touch $@

# The name reaches the shell through the environment, so it may hold any character.
run: export MOVIE := $(value MOVIE)
run: $(INSTALLED) $(if $(filter file,$(origin MOVIE)),out/demo.mp4)
	$(BIN)/heroframe pick -- "$$MOVIE"

out/demo.mp4: | $(INSTALLED)
	mkdir -p out
	$(BIN)/python -m benchmarks.movies $@

test: $(TRAINING)
	deploy/tools.sh redis-server || true
	$(BIN)/pytest -n 2 --dist loadfile

tools:
	deploy/tools.sh redis-server weed grpcurl docker-compose openssl wget ffmpeg chromium shaka-player

lint: $(TRAINING)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

stubs: $(INSTALLED)
	protos/build.sh

pins: $(INSTALLED)
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra cpu --extra gpu --extra evaluate --extra dev --no-header --no-annotate -o constraints.txt pyproject.toml

model: $(TRAINING)
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m heroframe.learning.shipped.build labels "$${HEROFRAME_CORPUS:-../shared}" $(ARGS)

quality: $(INSTALLED)
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m benchmarks.quality $(ARGS)

reproduce: $(TRAINING)
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m benchmarks.reproduce $(ARGS)

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks.speed --device $(DEVICE) $(ARGS)

bench-platform: $(INSTALLED)
	$(BIN)/python -m benchmarks.throughput

# ARGS goes to the program, as in `make load ARGS="--server host:50051 --movies titles.txt"`.
chaos soak load: $(INSTALLED)
	$(BIN)/python -m benchmarks.$@ $(ARGS)

gpu-check:
	$(MAKE) install DEVICE=cuda
	$(BIN)/python -m benchmarks.gpu_check

secrets: deploy/.env
deploy/.env:
	umask 077; for name in HEROFRAME_API_KEY HEROFRAME_SERVICE_KEY REDIS_PASSWORD STORE_SECRET GRAFANA_PASSWORD; do \
	  echo "$$name=$$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')"; done > $@

up: deploy/.env
	$(COMPOSE) up --build --detach --wait
	@echo "The gateway is on port 50051; its key is HEROFRAME_API_KEY in deploy/.env."

down:
	$(COMPOSE) down
