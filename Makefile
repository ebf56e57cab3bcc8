PYTHON ?= python3
BIN := .venv/bin
SHOP := examples/shop
GAPS := \
	billing/src/main/java/shop/Invoice.java:16:21 \
	billing/src/main/java/shop/Invoice.java:21:14 \
	orders/src/main/java/shop/OrderBook.java:17:25 \
	orders/src/main/java/shop/OrderBook.java:21:1 \
	billing/src/main/java/shop/Payers.java:8:40 \
	orders/src/main/java/shop/Buyers.java:8:40

.PHONY: run test lint extension gpu-check

run: .venv/light
	@for gap in $(GAPS); do \
		printf '\n%s\n' "$$gap"; \
		$(BIN)/jdrift complete "$(SHOP)/$$gap" || exit; \
	done

test: .venv/installed
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

extension:
	cd editors/vscode && npm ci && npm run package

# In an environment of its own, since the two builds of ONNX Runtime cannot share one.
gpu-check:
	$(PYTHON) -m venv .venv-cuda
	.venv-cuda/bin/pip install --quiet --constraint constraints.txt --editable ".[cuda]"
	.venv-cuda/bin/python -m benchmarks.speed.gpu

# All but training.
.venv/light: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[cpu]"
	$(BIN)/python -m compileall -q server training eval
	touch $@

.venv/installed: .venv/light
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[cpu,train,dev]"
	touch $@
