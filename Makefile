PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: all play test lint clean

all: gameserver379 gameclient379

play: all
	@./gameclient379

test: lint
	$(BIN)/pytest --quiet --numprocesses auto

lint: .venv/test-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

clean:
	rm -rf .venv gameserver379 gameclient379 build dist *.egg-info

gameserver379 gameclient379: | .venv/installed
	ln -sf $(BIN)/$@ $@

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	touch $@

.venv/test-installed: .venv/installed
	$(INSTALL) --editable '.[test]'
	touch $@
