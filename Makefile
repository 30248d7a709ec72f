PYTHON ?= python3
# `make install DEVICE=cuda` installs ONNX Runtime for NVIDIA GPUs.
DEVICE ?= cpu
MOVIE ?= out/demo.mp4
BIN := .venv/bin
RUNTIME := $(if $(filter cuda,$(DEVICE)),gpu,cpu)
INSTALLED := .venv/installed-$(RUNTIME)
PROTOS := $(wildcard protos/heroframe/v1/*.proto)
export PATH := $(CURDIR)/.tools/bin:$(PATH)

.PHONY: install run test lint stubs pins model bench

install: $(INSTALLED)
$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt uv
	# The two runtimes overwrite each other's files.
	rm -f .venv/installed-*; $(BIN)/uv pip uninstall --quiet -p .venv onnxruntime onnxruntime-gpu
	$(BIN)/uv pip install --quiet -p .venv -c constraints.txt -e '.[$(RUNTIME),train,dev]'
	touch $@

# The name reaches the shell through the environment, so it may hold any character.
run: export MOVIE := $(value MOVIE)
run: $(INSTALLED) $(if $(filter file,$(origin MOVIE)),out/demo.mp4)
	$(BIN)/heroframe pick -- "$$MOVIE"

out/demo.mp4: | $(INSTALLED)
	mkdir -p out
	$(BIN)/python -m benchmarks.movies $@

test: $(INSTALLED)
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/buf lint protos

stubs: $(INSTALLED)
	$(BIN)/python -m grpc_tools.protoc -Iprotos --plugin=$(BIN)/protoc-gen-mypy --python_out=services --mypy_out=quiet:services $(PROTOS)

pins: $(INSTALLED)
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate -o constraints.txt pyproject.toml

model: $(INSTALLED)
	$(BIN)/python -m heroframe.learning.shipped.build labels/grades.csv

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks.speed
