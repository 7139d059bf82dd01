# Every target first creates the conda-forge environments that it needs, under .toolchain/.

# Work on one test is built file by file, so that an edit costs seconds. All else is built as it is
# shipped, which is quicker from nothing.
PRESET ?= $(if $(and $(ONLY),$(filter test,$(MAKECMDGOALS))),dev,release)
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

BUILD := build/$(PRESET)
BUILD_ENV := $(CURDIR)/.toolchain/build
DEV_ENV := $(CURDIR)/.toolchain/dev

export PATH := $(DEV_ENV)/bin:$(BUILD_ENV)/bin:$(PATH)
export LABPORT_BUILD := $(CURDIR)/$(BUILD)
export PYTHONDONTWRITEBYTECODE := 1

.PHONY: install package package-folder image bundle conda-package
.PHONY: build demo test test-threads test-cluster test-llama test-sanitizers fuzz lint format surface reference bench clean
.PHONY: build-tests configure-tests build-env dev-env search-env bench-env
.NOTPARALLEL:

build: build-env
	$(BUILD_ENV)/bin/cmake --preset $(PRESET) --log-level=WARNING
	$(BUILD_ENV)/bin/cmake --build $(BUILD) --parallel $(JOBS) --target labport

demo: build
	@rm -f build/labport-demo.png
	$(BUILD)/labport demo --output-dir build
	@printf '\nFrom this checkout, that is:\n\n  $(BUILD)/labport ui --demo\n'

PREFIX ?= $(HOME)/.local
install: build
	$(BUILD_ENV)/bin/cmake --install $(BUILD) --prefix "$(DESTDIR)$(PREFIX)"

# One folder that runs wherever it is unpacked. The archive, the image and the bundle are made of it.
PACKAGE = labport-$(lastword $(shell $(BUILD)/labport --version))-linux-$(shell uname -m)
package-folder: build
	rm -rf build/package
	$(BUILD_ENV)/bin/cmake --install $(BUILD) --prefix "$(CURDIR)/build/package/$(PACKAGE)"

package: package-folder
	tar -C build/package --owner=0 --group=0 -czf build/$(PACKAGE).tar.gz $(PACKAGE)
	@echo "Wrote build/$(PACKAGE).tar.gz"

# The image and the bundle's server.json name the repository github.com/GITHUB_OWNER/labport.
GITHUB_OWNER ?= REPLACE-WITH-OWNER
image: package-folder
	packaging/image/build build/package/$(PACKAGE) build/$(PACKAGE) '$(GITHUB_OWNER)'

MCPB := packaging/bundle/node_modules/.package-lock.json
bundle: package-folder $(MCPB)
	packaging/bundle/build build/package/$(PACKAGE) build/$(PACKAGE) '$(GITHUB_OWNER)'

# Builds the conda package of the last commit, and tests it.
conda-package:
	@scripts/create-env recipe/environment.yml "$(CURDIR)/.toolchain/recipe"
	LABPORT_GIT="file://$(CURDIR)" .toolchain/recipe/bin/rattler-build build --recipe recipe/recipe.yaml \
	  --channel conda-forge --env-isolation none --output-dir build/conda

# `make test ONLY=paging` runs the tests that have that word in their name. A path will do too.
test: build-tests search-env tests/servers/prism/node_modules/.package-lock.json $(MCPB)
	scripts/run-tests $(BUILD) $(JOBS) '$(ONLY)'

# Every unit test, and the end-to-end tests of threaded code, under ThreadSanitizer. Too slow to
# build for every change.
THREADED := http protocol telemetry mzml/test_mzml_corpus.py catalogue/test_catalogue_files.py \
  brapi/test_brapi_paging.py $(patsubst %,workspace/test_workspace_%.py,dataframes http loaders sharing)
test-threads: export TSAN_OPTIONS := halt_on_error=1 ignore_noninstrumented_modules=1 \
  suppressions=$(CURDIR)/tests/support/tsan-suppressions.txt
test-threads: export LABPORT_BUILD := $(CURDIR)/build/tsan
test-threads:
	$(MAKE) build-tests PRESET=tsan
	$(BUILD_ENV)/bin/ctest --test-dir build/tsan --parallel $(JOBS) --output-on-failure --no-tests=error
	$(DEV_ENV)/bin/pytest $(addprefix tests/e2e/,$(THREADED))

# Three OpenSearch nodes, of which one is stopped. It needs 3 GB of memory.
test-cluster: build dev-env search-env
	$(DEV_ENV)/bin/pytest tests/e2e/catalogue/three_nodes.py

# llama.cpp's own server, on a tiny synthetic model that recites a tool call.
test-llama: build dev-env
	@scripts/create-env environment-llama.yml "$(CURDIR)/.toolchain/llama"
	$(DEV_ENV)/bin/pytest tests/e2e/chat/llama_server.py

test-sanitizers:
	$(MAKE) test PRESET=asan

# `make fuzz FUZZ=sqon SECONDS=60` runs one target for a minute. Findings go to build/fuzz.
FUZZ ?= scanner gzip codecs cache sqon catalogue_files catalogue_cache messages delimited json_table \
  vcf xls xlsx exported_workbook sql_text recipe genotypes brapi_rows model_reply conversation settings
SECONDS ?= 600
fuzz: build-env dev-env
	$(BUILD_ENV)/bin/cmake --preset fuzz --log-level=WARNING
	$(BUILD_ENV)/bin/cmake --build build/fuzz --parallel $(JOBS) --target fuzzers
	PYTHONPATH=tests/support:tests/servers $(DEV_ENV)/bin/python tests/fuzz/seeds.py build/fuzz/corpus
	cd build/fuzz && printf '%s\n' $(FUZZ) | FUZZ_CATALOGUE=corpus/donors FUZZ_RUNS=corpus/runs \
	  xargs -P $(JOBS) -I @ sh -c \
	  './fuzz_@ corpus/@ -max_total_time=$(SECONDS) -timeout=20 -artifact_prefix=@- 2>@.log; \
	   status=$$?; tail -n 1 @.log | sed "s/^/@: /"; exit $$status'

build-tests: configure-tests
	$(BUILD_ENV)/bin/cmake --build $(BUILD) --parallel $(JOBS)

# clang-tidy takes most of the time. `make lint FILES=src/brapi` gives it one library; with
# PRESET=dev, FILES can name single files. The page's types come from the built program.
lint: configure-tests build
	scripts/lint $(BUILD) $(JOBS) $(FILES)

# Adds new tools, keys, flags and so on to the snapshot that guards them.
surface: build dev-env
	$(DEV_ENV)/bin/python tests/support/surface.py

# Writes docs/tools.md from the registry, and the tables of docs/settings.md from the settings table.
reference: build dev-env
	$(DEV_ENV)/bin/python tests/support/reference.py

format: dev-env ui/node_modules/.package-lock.json
	scripts/lint --fix

# `make bench ONLY=mzml` runs one table.
bench: build-tests search-env bench-env
	$(DEV_ENV)/bin/python -m bench $(ONLY)

clean:
	rm -rf build

configure-tests: build-env dev-env
	$(BUILD_ENV)/bin/cmake --preset $(PRESET) --log-level=WARNING -DLABPORT_TESTS=ON

build-env: ui/node_modules/.package-lock.json
	@scripts/create-env environment.yml "$(BUILD_ENV)"
	@scripts/fetch-duckdb-header "$(BUILD_ENV)"

dev-env: tests/clients/node_modules/.package-lock.json
	@scripts/create-env environment-dev.yml "$(DEV_ENV)"

search-env: tests/servers/arranger/node_modules/.package-lock.json
	@scripts/create-env environment-search.yml "$(CURDIR)/.toolchain/search"

bench-env:
	@scripts/create-env environment-bench.yml "$(CURDIR)/.toolchain/bench"

tests/%/node_modules/.package-lock.json: tests/%/package-lock.json
	@scripts/create-env environment-dev.yml "$(DEV_ENV)"
	cd tests/$* && npm ci --ignore-scripts --no-audit --no-fund

ui/node_modules/.package-lock.json $(MCPB): %/node_modules/.package-lock.json: %/package-lock.json
	@scripts/create-env environment.yml "$(BUILD_ENV)"
	cd $* && npm ci --ignore-scripts --no-audit --no-fund
