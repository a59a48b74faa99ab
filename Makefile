# uv is used from PATH, or else installed into .tools/ with the Python that is here.
UV := $(or $(shell command -v uv),.tools/bin/uv)
RUN := $(UV) run --locked
# Without cached bytecode, each process that a test starts spends seconds compiling.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run init serve test test-all check bench

run: $(UV)
	@$(RUN) --no-dev whenbot chat

init: $(UV)
	@$(RUN) --no-dev whenbot init

serve: $(UV)
	@$(RUN) --no-dev whenbot serve

test: $(UV)
	$(RUN) pytest -q --numprocesses=auto --maxprocesses=4 -m "not faults and not thorough"

test-all: test
	$(RUN) pytest -q --numprocesses=auto --maxprocesses=4 -m "not faults and thorough"

check: $(UV)
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) mypy
	$(RUN) lint-imports

bench: $(UV)
	for name in burst limits single million starting day answers features pages imports turn busy savings phrases; do \
		$(RUN) python -m benchmarks.$$name || exit; done

# Debian and Ubuntu ship Python without venv's pip, so uv's own installer is the second way.
.tools/bin/uv:
	python3 -m venv .tools && .tools/bin/pip install --quiet uv \
		|| curl -LsSf https://astral.sh/uv/install.sh | UV_UNMANAGED_INSTALL=.tools/bin sh
	test -x $@
