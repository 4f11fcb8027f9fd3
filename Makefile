# `make demo` and `make test` work on a fresh clone: they set up .venv and compile what they need.
# VENV=<folder> uses an environment of your own instead, and installs nothing into it.

PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
RUN := PYTHONPATH="$(CURDIR)/build/dev" "$(BIN)/python"
INSTALL := .venv/bin/python -m pip install --quiet --disable-pip-version-check

# The mark that an extra of pyproject.toml is installed; `base` is what building and running need.
extra = $(if $(filter .venv,$(VENV)),.venv/.extra-$(1))

GENERATOR_INPUTS := ops.yaml $(shell find codegen stdlib templates runtime/include -name __pycache__ -prune \
	-o -path codegen/toolchain -prune -o -type f -print)
GENERATE := "$(BIN)/python" -m stdlib.math && "$(BIN)/python" -m codegen generate ops.yaml -o generated

# The demo alone needs only this CPU's target, and a later full build reuses its objects.
# It never cuts down a full build that is there already.
FULL_BUILD_STAMP := build/dev/.every-target
ifeq ($(or $(MAKECMDGOALS),demo)$(wildcard $(FULL_BUILD_STAMP)),demo)
export OPSMITH_TARGETS ?= native
IS_FIRST_DEMO := $(if $(wildcard .venv/.extra-base),,$(call extra,base))
endif

.PHONY: demo model test fuzz bench sanitize accuracy wheel dev compile build/dev generate snapshots lint format clean

demo: compile $(call extra,demo)
	@$(RUN) examples/airports.py

model: compile $(call extra,model)
	@$(RUN) -m benchmarks.real_models $(COMPARE)

# Through the environment, so that neither make nor the shell reads the prompt's quotes and dollars.
.PHONY: chat
unexport PROMPT
chat: export CHAT_PROMPT := $(value PROMPT)
chat: compile $(call extra,chat)
	@$(RUN) -m examples.smollm.chat -- "$$CHAT_PROMPT"

# This doesn't generate first, so that the tests can tell when generated/ is stale.
test: compile $(call extra,test)
	$(RUN) -m pytest --numprocesses=auto --dist=loadfile $(TESTS)

fuzz: compile $(call extra,test)
	@PYTHONPATH="$(CURDIR)/build/dev:$(CURDIR)/tests" "$(BIN)/python" -m fuzz $(FUZZ)

sanitize: compile $(call extra,test)
	tools/sanitize.sh "$(BIN)/python" $(TESTS)

# Otherwise malloc hands each temporary array back to the system, and page faults take half the time.
accuracy: compile $(call extra,test)
	MALLOC_TOP_PAD_=100000000 $(RUN) -m devtools.accuracy $(ACCURACY)

bench: compile $(call extra,bench)
	@$(RUN) -m benchmarks $(BENCH)

# For this Python, with every CPU target. auditwheel tags it with the oldest glibc that can load it.
wheel: $(call extra,wheel)
	rm -rf build/wheel
	OPSMITH_TARGETS= "$(BIN)/python" -m build --wheel --outdir build/wheel
	PATH="$(BIN):$$PATH" auditwheel repair --wheel-dir dist build/wheel/*.whl

# After an edit: generate and compile what changed, into the package build/dev/opsmith.
dev: build/generated.stamp compile

compile: build/dev $(if $(call extra,base),.venv/bin/opsmith)

build/dev: $(call extra,base)
	@"$(BIN)/python" -m codegen.toolchain.checkout
	@$(if $(OPSMITH_TARGETS),rm -f,touch) $(FULL_BUILD_STAMP)

generate: $(call extra,base)
	$(GENERATE)

build/generated.stamp: $(GENERATOR_INPUTS) generated $(call extra,base)
	$(GENERATE)
	@mkdir -p build && touch $@

generated:
	@mkdir -p $@

snapshots: $(call extra,base)
	"$(BIN)/python" -m codegen generate tests/snapshots/kinds.yaml -o tests/snapshots/kinds

lint: compile $(call extra,lint)
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"

format: $(call extra,lint)
	"$(BIN)/ruff" check --fix --quiet .
	"$(BIN)/ruff" format .

clean:
	rm -rf build dist

# On a fresh clone the kernels compile while pip works. Two runs of pip must never overlap.
ifdef IS_FIRST_DEMO
MAKEFLAGS += --jobs=2
.PHONY: kernels
kernels:
	@$(PYTHON) -m codegen.toolchain.checkout --kernels
build/dev: kernels .venv/.extra-demo
.venv/.extra-demo: | .venv/.extra-base
else
.NOTPARALLEL:
endif

.venv/bin/python:
	$(PYTHON) -m venv .venv

# In isolation, pip would install NumPy a second time.
.venv/bin/opsmith: pyproject.toml | build/dev
	@$(INSTALL) --no-deps --no-build-isolation --editable .

# Naming the project would make pip compile it, unseen, so this names only the requirements.
.venv/.extra-%: pyproject.toml tools/requirements.py | .venv/bin/python
	@echo "Installing the $* requirements into .venv"
	@.venv/bin/python tools/requirements.py $* > $@.txt
	@$(INSTALL) --requirement $@.txt
	@mv $@.txt $@
