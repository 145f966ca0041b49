# The Python that .python-version names, or else the default one. That is looked up from outside this folder,
# where pyenv would insist on the file.
WHERE := -c 'import sys; print(sys.executable)'
PYTHON ?= $(shell python$$(cat .python-version) $(WHERE) 2>/dev/null || (cd / && python3 $(WHERE)))
VENV ?= .venv
BIN := $(VENV)/bin
WHOLE_STUDY := paper,rivals,ablation,sample_size,robustness,standardized,syntren,pruning,tuned,gran_dag,violations,interventions,measured,leaderboard
# What `reproduce` refits. `tables` always takes the whole study, as packing drops all other records.
STUDY := $(WHOLE_STUDY)

# Linux without an NVIDIA driver gets the CPU build of torch, if its index can be reached. Otherwise, and with
# TORCH=torch (a cluster's login node, say), pip picks the platform's usual build.
CPU_ONLY := $(and $(filter Linux,$(shell uname -s)),$(if $(shell command -v nvidia-smi),,yes))
# The choice is remembered, so it need be given only once.
TORCH ?= $(or $(shell cat $(VENV)/torch 2>/dev/null),$(if $(CPU_ONLY),cpu,torch))
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu

.PHONY: help install run tables report reproduce test test-quick test-slurm lint weights bench bench-gpu

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "%-12s %s\n", $$1, $$2}' Makefile

install: $(VENV)/installed ## Set up .venv

run: install ## Fit DAG-Diffusion to nonlinear data
	$(BIN)/dagbench run method=diffusion data=nonlinear_gauss

tables: install ## Fit what results/paper lacks, write its tables and the docs' figures, and print Tables 1 to 6
	@$(BIN)/dagbench run -m experiment=$(WHOLE_STUDY) out=results/paper >/dev/null
	@$(BIN)/python scripts/pack_study.py $(WHOLE_STUDY) results/paper
	@rm -rf results/paper/tables
	@$(BIN)/dagbench tables results/paper >/dev/null
	@$(BIN)/python scripts/update_docs.py
	@$(BIN)/dagbench tables results/paper view=paper format=text
	@printf '\nThese and more are in results/paper/tables, as .md, .tex and .csv:\n'
	@basename -s .md results/paper/tables/*.md | xargs | fold -s -w 120

report: tables ## Also write the figures and results/paper/report.html
	$(BIN)/dagbench report results/paper

reproduce: install ## Fit the whole study afresh, resumably, and compare it with the committed one
	$(BIN)/dagbench run -m experiment=$(STUDY) out=results/reproduced >/dev/null
	$(BIN)/python scripts/compare_studies.py results/paper results/reproduced

test: install ## Run all the tests
	$(BIN)/pytest -q -n 2

test-quick: install ## Run the tests that take under a minute in all, before a commit
	$(BIN)/pytest -q -n 2 -m 'not slow'

test-slurm: install ## Run sweeps on a throwaway single-node Slurm (needs root)
	scripts/with_slurm.sh $(BIN)/pytest -q tests/test_slurm.py

lint: install ## Run ruff and mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy dagbench

weights: install ## Train spline_order's network afresh, in over an hour on two cores
	$(BIN)/python -m dagbench.methods.spline_order.training

bench: install ## Time the methods beside gCastle, and the runner
	$(BIN)/python scripts/bench_methods.py
	$(BIN)/python scripts/bench_runner.py

bench-gpu: install ## Check CUDA against the CPU, and time the methods on a GPU (or with device=cpu)
	$(BIN)/python scripts/bench_gpu.py --device $(or $(device),cuda)

$(BIN)/pip:
	'$(PYTHON)' -m venv $(VENV)

# pip would take any installed build for `torch`, so another choice removes it first.
ifneq ($(TORCH),$(shell cat $(VENV)/torch 2>/dev/null))
.PHONY: $(VENV)/torch
endif
$(VENV)/torch: | $(BIN)/pip
	$(BIN)/pip uninstall -q -y torch 2>/dev/null
	rm -f $@
ifeq ($(TORCH),cpu)
	$(BIN)/pip install -q --no-deps --retries 0 --timeout 5 --index-url $(TORCH_INDEX) torch 2>/dev/null \
		|| echo 'The CPU build of torch cannot be had, so the usual one is taken.'
else
	$(BIN)/pip install -q '$(TORCH)'
endif
	echo '$(TORCH)' >$@

$(VENV)/installed: $(VENV)/torch pyproject.toml
	$(BIN)/pip install -q -e '.[dev]'
	touch $@
