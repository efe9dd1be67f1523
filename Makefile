VERSION := 0.2.0
BUILD ?= build
CFLAGS ?= -O2 -g
SANITIZE ?= -fsanitize=address,undefined -fno-sanitize-recover=all
# A Debian mirror to fetch the readers from, in place of the one that apt uses.
ifdef MIRROR
export PERFCOMPAT_MIRROR := $(MIRROR)
endif
FUZZ_SECONDS ?= 1200
FUZZERS ?= read convert dump assemble

# These are expanded late, so that `make setup matrix` sees what setup has installed.
LIBRARIES := libzstd libelf yajl
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wno-missing-field-initializers $(if $(WERROR),-Werror)
C_OPTIONS = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPERFCOMPAT_VERSION='"$(VERSION)"' -I. -Ilib \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES))) $(CPPFLAGS) $(WARNINGS)
LDLIBS = $(shell pkg-config --libs $(LIBRARIES)) -pthread

# The system's packages are installed for this interpreter, which need not be the first on PATH.
PYTHON ?= /usr/bin/python3
CHECK_PYTHON = $(PYTHON) -c 'import tomllib, jinja2, rich, tomlkit' 2>/dev/null || { \
	echo "$(PYTHON) is not Python 3.11 or later with rich, Jinja2 and tomlkit." \
		"Run 'make setup', or name another with PYTHON=." >&2; exit 1; }
# An isolated build by pip gets its libraries through PYTHONPATH, so that is kept.
RUN_PYTHON = PYTHONPATH=runner$${PYTHONPATH:+:$$PYTHONPATH} PERFCOMPAT_BIN=$(abspath $(BUILD)) $(PYTHON)
# Make this empty to use the ruff, mypy and biome on PATH.
LINT_TOOL ?= tools/setup/lint-tool

sources = $(sort $(shell find $(1) -name '$(2)'))
LIBRARY := $(call sources,lib,*.c)
GENERATOR := $(call sources,generator,*.c)
CHECKER := $(call sources,checker,*.c)
STRUCTS := $(call sources,structs,*.c)
WORKLOAD := $(call sources,workload,*.c)
C_FILES := $(LIBRARY) $(GENERATOR) $(CHECKER) $(STRUCTS) $(WORKLOAD) $(call sources,tools,*.c)
C_HEADERS := $(call sources,lib generator checker workload tools,*.h)
PROGRAMS := $(addprefix $(BUILD)/,perfcompat-gen perfcompat-check perfcompat-structs perfcompat-workload perfcompat)
BASELINES := matrix/baselines/.written
SETUP := $(filter setup,$(MAKECMDGOALS))
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))

.PHONY: all programs baselines setup matrix test tested-programs fetched-readers lint lint-page format bench \
	bench-diff bench-edit sweep conversions fuzz docs results predictions clean help
.DELETE_ON_ERROR:

all: baselines programs ## build the programs into build/, and the baselines into matrix/baselines/
programs: $(PROGRAMS)
baselines: $(BASELINES)

setup: ## install the packages that are missing
	@tools/setup/install-packages build perf $(filter deb wheel,$(MAKECMDGOALS)) \
		$(if $(filter-out setup all programs baselines matrix install deb wheel,$(MAKECMDGOALS)),test)

matrix: all ## fetch real perf releases and run the matrix
	-@$(BUILD)/perfcompat readers fetch
	@$(BUILD)/perfcompat matrix --out $(BUILD)/matrix

# The directory is named because pytest 7.2 with xdist otherwise leaves out conftest's summary.
TESTED := $(if $(SANITIZE),$(BUILD)/sanitized,$(BUILD))
test: baselines tested-programs fetched-readers ## run the test suite; FULL=1 runs every row of its long tables
	PERFCOMPAT_BIN=$(abspath $(TESTED)) PERFCOMPAT_PLAIN_BIN=$(abspath $(BUILD)) PERFCOMPAT_FULL_TESTS=$(FULL) \
		$(PYTHON) -m pytest -n auto runner/tests $(PYTEST_ARGS)

# These two are targets of their own so that `make -j` compiles while it waits for the network.
tested-programs: programs
	@$(MAKE) --no-print-directory BUILD=$(TESTED) CFLAGS='$(CFLAGS) $(if $(SANITIZE),-O1 -g1 $(SANITIZE))' programs
fetched-readers: programs
	-@$(BUILD)/perfcompat readers fetch --parsers

lint: lint-page ## check formatting, C, Python and JavaScript
	@tools/setup/install-packages build lint
	clang-format --dry-run --Werror $(C_FILES) $(C_HEADERS)
	@$(MAKE) --no-print-directory -j$$(nproc) $(C_FILES:%=tidy/%)
	$(LINT_TOOL) ruff check
	$(LINT_TOOL) ruff format --check
	$(LINT_TOOL) mypy --python-executable $(PYTHON)

# The page's scripts share their names, so they are checked as one.
lint-page:
	@mkdir -p $(BUILD)
	@cat $(call sources,runner/perfcompat/views/templates/page,*.js) >$(BUILD)/page.js
	$(LINT_TOOL) biome lint --error-on-warnings --config-path tools/setup/biome.jsonc $(BUILD)/page.js

# The analyzer's usual budget of 225,000 nodes for each function takes several times as long.
TIDY_NODES ?= 10000
tidy/%:
	@clang-tidy --quiet $* -- $(C_OPTIONS) -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES)

format: ## reformat the sources
	clang-format -i $(C_FILES) $(C_HEADERS)
	$(LINT_TOOL) ruff format

bench: programs $(BUILD)/floor $(BUILD)/workload ## measure speed and memory beside the newest perf
	@tools/setup/install-packages bench
	-@$(BUILD)/perfcompat readers fetch
	$(RUN_PYTHON) tools/bench/bench.py $(BUILD)
	@$(MAKE) --no-print-directory -j1 bench-diff bench-edit

BENCH_PERF ?= perf-backports
bench-diff: programs ## time a diff of BENCH_PERF with itself; UNDER_LOAD=20 also looks for flicker
	$(RUN_PYTHON) tools/bench/diffs.py $(BENCH_PERF) --under-load $(or $(UNDER_LOAD),0)

BENCH_SERIES ?= 7.3
bench-edit: programs ## time builds of Debian's source of BENCH_SERIES, and the way from an edit to its verdict
	$(RUN_PYTHON) tools/bench/edits.py $(BENCH_SERIES)

sweep: programs ## search for files on which a model and its real perf disagree
	-@$(BUILD)/perfcompat readers fetch
	$(RUN_PYTHON) tools/sweep/sweep.py $(SWEEP_ARGS)

conversions: programs ## convert each perf's recordings for every other perf, and check them
	-@$(BUILD)/perfcompat readers fetch
	$(RUN_PYTHON) tools/conversions/conversions.py

fuzz: programs $(FUZZERS:%=$(BUILD)/fuzz-%) ## run the FUZZERS side by side for FUZZ_SECONDS
	tools/fuzz/run $(abspath $(BUILD)) $(FUZZ_SECONDS) $(FUZZERS)

results: programs ## run every reader again and record the results in matrix/
	$(BUILD)/perfcompat readers fetch --all --parsers --optional
	$(RUN_PYTHON) tools/publish/publish.py results
	@$(MAKE) --no-print-directory baselines

predictions: programs ## record anew what the models predict of every writer and reader
	$(RUN_PYTHON) tools/publish/publish.py predictions

# After the page has changed, take the README's picture again:
#   chromium --headless --hide-scrollbars --window-size=1280,1440 --screenshot=docs/matrix.png build/matrix.html
docs: programs ## render the generated pages from the recorded results
	$(RUN_PYTHON) tools/publish/publish.py docs

clean: ## remove build/ and the baselines
	rm -rf $(BUILD) matrix/baselines

help: ## list these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-12s %s\n", $$1, $$2 }' Makefile tools/package/install.mk

include tools/package/install.mk

$(BUILD)/objects/%.o: %.c Makefile | $(SETUP)
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(CC) $(C_OPTIONS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/perfcompat-gen: $(call objects,$(LIBRARY) $(GENERATOR))
$(BUILD)/perfcompat-check: $(call objects,$(LIBRARY) $(CHECKER))
$(BUILD)/floor: $(call objects,tools/bench/floor.c)
$(BUILD)/perfcompat-structs: $(call objects,$(filter lib/support/%,$(LIBRARY)) $(STRUCTS))
$(BUILD)/perfcompat-structs: LDLIBS += $(shell pkg-config --libs libdw)
$(BUILD)/perfcompat-gen $(BUILD)/perfcompat-check $(BUILD)/perfcompat-structs $(BUILD)/floor:
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

# A sanitizer would add mappings and page faults that the workload does not know of. Its build id
# has 16 bytes, so that a recording holds one that is shorter than the usual 20.
$(BUILD)/perfcompat-workload: $(WORKLOAD) $(call sources,workload,*.h) Makefile | $(SETUP)
	@mkdir -p $(@D)
	@echo "  CC    $@"
	@$(CC) $(C_OPTIONS) $(filter-out -fsanitize=%,$(CFLAGS) $(LDFLAGS)) -pthread -Wl,--build-id=md5 \
		$(WORKLOAD) -o $@

$(BUILD)/workload: tools/bench/workload.c
	$(CC) $(C_OPTIONS) -O1 -fno-omit-frame-pointer $< -o $@

# $(call launcher,OUTPUT,PACKAGE DIRECTORY RELATIVE TO IT)
launcher = python=$$($(PYTHON) -c 'import sys; print(sys.executable)') && \
	sed -e "s|@PYTHON@|$$python|" -e "s|@RUNNER@|$(2)|" tools/package/launcher.in >$(1) && chmod 755 $(1)

$(BUILD)/perfcompat: tools/package/launcher.in Makefile | $(SETUP)
	@$(CHECK_PYTHON)
	@mkdir -p $(@D)
	@$(call launcher,$@,$$(realpath --relative-to=$(@D) runner))

# The directory of the waivers is an input too, so that removing one of them counts as a change.
$(BASELINES): tools/package/baselines.py matrix/results.json matrix/optional-results.json \
		$(wildcard matrix/waivers matrix/waivers/*.toml runner/perfcompat/judging/*.py runner/perfcompat/results/*.py) \
		| $(SETUP)
	@$(CHECK_PYTHON)
	@echo "  GEN   $(@D)"
	@$(RUN_PYTHON) -B $<
	@touch $@

$(BUILD)/fuzz-read: $(filter-out checker/main.c,$(CHECKER))
$(BUILD)/fuzz-convert $(BUILD)/fuzz-dump $(BUILD)/fuzz-assemble: $(filter-out generator/main.c,$(GENERATOR))
$(BUILD)/fuzz-%: tools/fuzz/%.c $(LIBRARY) $(C_HEADERS) $(call sources,lib checker,*.def)
	@tools/setup/install-packages fuzz
	@echo "  CC    $@"
	@clang $(C_OPTIONS) -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		$(filter %.c,$^) $(LDLIBS) -o $@

-include $(wildcard $(patsubst %.o,%.d,$(call objects,$(C_FILES))))
