PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt
JS_TOOLS := tests/displays/web/tools

.PHONY: all play test lint lint-page lab bench fuzz captures clean

all: gameserver379 gameclient379

play: all
	@./gameclient379

test: lint
	$(BIN)/pytest --quiet --numprocesses auto --maxprocesses 8 --dist worksteal

lint: .venv/test-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	@if command -v npm >/dev/null; then $(MAKE) --no-print-directory lint-page; \
		else echo "skipped: checking the web page's JavaScript needs npm"; fi

lint-page: $(JS_TOOLS)/node_modules/installed
	$(JS_TOOLS)/node_modules/.bin/tsc --project $(JS_TOOLS)
	$(JS_TOOLS)/node_modules/.bin/biome check --config-path $(JS_TOOLS) --error-on-warnings udpgame/displays/web/page

lab: .venv/lab-installed
	mkdir -p build
	$(BIN)/netsim sweep --link "delay 50ms loss {}%" --values 0 5 10 20 30 40 --period 0.1 \
		--seconds 120 --seeds 5 --csv build/loss.csv --chart docs/images/loss.png
	$(BIN)/netsim timeline --game shooter --seconds 90 --chart docs/images/step.png \
		--link "delay 50ms rate 200kbit 28 step 30s 30kbit step 60s 200kbit"

bench: .venv/test-installed
	$(BIN)/python -m tests.bench.capacity
	$(BIN)/python -m tests.bench.cost
	$(BIN)/python -m tests.bench.bots

fuzz: .venv/test-installed
	$(INSTALL) atheris
	$(BIN)/python -m tests.fuzz

captures: .venv/test-installed
	$(BIN)/python -m tests.captures

clean:
	rm -rf .venv $(JS_TOOLS)/node_modules gameserver379 gameclient379 build dist *.egg-info

gameserver379 gameclient379: | .venv/installed
	ln -sf $(BIN)/$@ $@

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q udpgame client_urwid netsim
	touch $@

.venv/test-installed: .venv/installed
	$(INSTALL) --editable '.[test]'
	touch $@

.venv/lab-installed: .venv/installed
	$(INSTALL) --editable '.[lab]'
	touch $@

$(JS_TOOLS)/node_modules/installed: $(JS_TOOLS)/package.json
	npm install --prefix $(JS_TOOLS) --no-package-lock --ignore-scripts --no-audit --no-fund --loglevel error
	touch $@
