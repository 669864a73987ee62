# pyenv follows .python-version. If it lacks that version, the Python that runs outside this folder will do.
WHICH := python3 -c 'import sys; print(sys.executable)'
PYTHON ?= $(shell $(WHICH) 2>/dev/null || (cd / && $(WHICH)))
CORES ?= 2
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install demo paper test lint schema reference pins

install: $(INSTALLED)

$(INSTALLED): envs/requirements.txt envs/requirements-dev.txt pyproject.toml
	"$(PYTHON)" -m venv .venv
	$(BIN)/python -m pip install --quiet -r envs/requirements.txt -r envs/requirements-dev.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	$(BIN)/python -m compileall -q src
	touch $@

demo: $(INSTALLED)
	@$(BIN)/brainkin demo --out results --cores $(CORES)

paper: $(INSTALLED)
	$(BIN)/brainkin run config/paper.yaml --out results/paper --cores $(CORES)

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses $(CORES) --dist loadgroup

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PATH="$(CURDIR)/$(BIN):$$PATH" snakefmt --check Snakefile workflow
	$(BIN)/lint-imports

# After a change to src/brainkin/config/settings.py.
schema: $(INSTALLED)
	$(BIN)/python -c "from brainkin.config.schema import schema_text; print(schema_text(), end='')" > workflow/schemas/config.schema.yaml

# After a change to a command, or to a docstring in brainkin.api.
reference: $(INSTALLED)
	$(BIN)/python docs/make_reference.py

# After a change to the dependencies. Needs uv.
PIN := uv pip compile --quiet --universal --upgrade --python-version 3.14 --no-header --no-annotate pyproject.toml
pins:
	$(PIN) --output-file envs/requirements.txt
	$(PIN) --extra dev --constraint envs/requirements.txt | grep -vxFf envs/requirements.txt > envs/requirements-dev.txt
	sed -i '/^      - /d' workflow/envs/brainkin.yaml && sed 's/.*/      - "&"/' envs/requirements.txt >> workflow/envs/brainkin.yaml
