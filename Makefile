# Every target does its own set-up, in a virtual environment.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
COMPILED := $(shell find src -name '*.pyx' -o -name '*.px[di]' -o -name '*.h')
# Each is a script in benchmarks/, and after a colon one of its parts.
SLOW ?= accuracy:bilstm accuracy:bilstm_confidence untagged:transformer untagged:student raw_text:plot \
	encoder:speed encoder:curve encoder:spanish rules:personal rules:redaction english_entities
BENCHMARKS ?= accuracy english entities nested encoder untagged raw_text tagging training crfsuite estimator \
	recurrences layer scaling files robustness fields rules tables parquet $(SLOW)
FLOOR_TESTS := tests/adapters tests/storage/test_saved.py tests/test_english.py tests/models/test_lemmas.py \
	tests/tokenizer/test_sentences.py tests/training/test_untagged.py tests/training/test_clusters.py \
	tests/training/test_distill.py tests/training/test_with_encoder.py tests/encoder tests/rules tests/redaction \
	tests/cli/test_parser.py tests/cli/test_commands.py tests/chain/test_inputs.py tests/tables

.PHONY: demo test test-floors test-oldest-torch lint bench sanitize fuzz install-check clean
.PRECIOUS: $(VENV)/has-%

demo: $(VENV)/built
	echo "They can't fish here." | $(BIN)/chaintag tag

test: $(VENV)/built $(VENV)/has-test
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses=2

# On the oldest versions that pyproject.toml allows, with the extensions that are built already.
test-floors: $(VENV)/built $(VENV)/floors/ready
	cp -r $(VENV)/lib/*/site-packages/chaintag-*.dist-info $(VENV)/floors/lib/*/site-packages/
	PYTHONPATH=$(abspath src) $(VENV)/floors/bin/pytest $(FLOOR_TESTS)

test-oldest-torch: $(VENV)/built $(VENV)/oldest-torch/ready
	PYTHONPATH=$(abspath src) $(VENV)/oldest-torch/bin/python -m pytest tests/adapters/test_torch.py \
		tests/models/test_devices.py

lint: $(VENV)/built $(VENV)/has-test $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(abspath $(BIN)):$$PATH" cython-lint $(filter %.pyx %.pxd %.pxi,$(COMPILED))
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy

ifdef OLD
# The quick form. It compares that commit with the commit NEW, or else with this working tree.
bench: $(VENV)/built
	$(BIN)/python benchmarks/compare.py $(OLD) $(NEW)
else
bench: $(VENV)/built $(VENV)/has-test $(VENV)/has-bench
	for name in $(BENCHMARKS); do \
		$(BIN)/python benchmarks/$$(echo $$name: | sed 's/:/.py /; s/://') || exit; done
endif

# The tests left out exercise other people's compiled code, or start many slow processes.
sanitize: $(VENV)/built $(VENV)/has-test
	scripts/sanitize.sh $(BIN)/python -m pytest --capture=sys \
		-k "not (bilstm or transformer or pretrain or neural or torch or pipelines or docs or cli or real)"

fuzz: $(VENV)/built $(VENV)/has-fuzz
	for name in crfsuite model text; do \
		scripts/sanitize.sh $(BIN)/python scripts/fuzz.py $$name 600 build/fuzz/$$name || exit; done

install-check: $(VENV)/has-build
	scripts/check_installs.sh $(BIN)/python

clean:
	rm -rf build dist $(VENV)/built
	find src -name '*.so' -delete

$(VENV)/ready:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet 'pip>=25.1'
	touch $@

$(VENV)/floors/ready: pyproject.toml | $(VENV)/ready
	$(PYTHON) -m venv --clear $(VENV)/floors
	$(BIN)/pip --python $(VENV)/floors/bin/python install --quiet --group floors
	touch $@

$(VENV)/oldest-torch/ready: | $(VENV)/ready
	micromamba create --quiet --yes --prefix $(abspath $(@D)) --channel conda-forge pytorch-cpu=2.4 \
		pytest hypothesis python=$$($(BIN)/python -c "import sysconfig as s; print(s.get_python_version())")
	touch $@

$(VENV)/java/ready: | $(VENV)/ready
	micromamba create --quiet --yes --prefix $(abspath $(@D)) --channel conda-forge openjdk=17
	touch $@

$(VENV)/has-%: pyproject.toml | $(VENV)/ready
	$(BIN)/pip install --quiet --group $*
	touch $@

$(VENV)/built: $(VENV)/has-build setup.py $(COMPILED)
	$(BIN)/pip install --quiet --no-build-isolation --editable .
	touch $@
