# Installing and packaging. The runner finds its data and the C programs
# relative to itself, so an installed tree works wherever it is put.

# The GNU conventions spell it in lower case, and either spelling works.
PREFIX ?= /usr/local
prefix ?= $(PREFIX)
docdir ?= $(prefix)/share/doc/perfcompat
mandir ?= $(prefix)/share/man

BINDIR = $(DESTDIR)$(prefix)/bin
DATADIR = $(DESTDIR)$(prefix)/share/perfcompat
DOCDIR = $(DESTDIR)$(docdir)
MANDIR = $(DESTDIR)$(mandir)/man1
DATA := $(shell find runner/perfcompat fixtures/cases fixtures/recordings fixtures/scenarios \
	fixtures/reencodings.toml fixtures/needs.toml docs/format matrix -type f ! -name '*.pyc' ! -path 'matrix/baselines/*')
DIST := perfcompat-$(VERSION)

.PHONY: install uninstall dist deb wheel

install: all ## install under prefix (/usr/local), staged in DESTDIR
	@$(CHECK_PYTHON)
	$(RUN_PYTHON) -B tools/package/manual.py $(BUILD)
	rm -rf "$(DATADIR)"
	install -d "$(BINDIR)" "$(DOCDIR)/docs/format" "$(MANDIR)"
	install $(filter $(BUILD)/perfcompat-%,$(PROGRAMS)) "$(BINDIR)"
	@$(call launcher,"$(BINDIR)/perfcompat",../share/perfcompat/runner)
	@install -d "$(DATADIR)/build"
	@ln -s $(addprefix ../../../bin/,$(notdir $(PROGRAMS))) "$(DATADIR)/build"
	@cp --parents $(DATA) matrix/baselines/*.toml "$(DATADIR)"
	@chmod -R u=rwX,go=rX "$(DATADIR)"
	install -m 644 README.md CHANGELOG.md "$(DOCDIR)"
	install -m 644 $(wildcard docs/*.md docs/*.png docs/*.svg) "$(DOCDIR)/docs"
	install -m 644 $(BUILD)/all-results.md $(BUILD)/optional-readers.md "$(DOCDIR)/docs"
	install -m 644 docs/format/*.md "$(DOCDIR)/docs/format"
	install -m 644 $(BUILD)/perfcompat*.1 "$(MANDIR)"

uninstall: ## remove what install put there
	rm -f $(foreach program,$(notdir $(PROGRAMS)),"$(BINDIR)/$(program)" "$(MANDIR)/$(program).1")
	rm -rf "$(DATADIR)" "$(DOCDIR)"

dist: ## pack the committed sources as build/perfcompat-VERSION.tar.gz
	@mkdir -p $(BUILD)
	git archive --prefix=$(DIST)/ -o $(BUILD)/$(DIST).tar.gz HEAD

# dpkg-buildpackage writes beside the source tree, so it is given a copy inside build/.
deb: | $(SETUP) ## build a Debian package in build/
	rm -rf $(BUILD)/deb
	mkdir -p $(BUILD)/deb/$(DIST)
	cp -R Makefile README.md CHANGELOG.md debian docs lib generator checker structs workload runner fixtures matrix tools \
		$(BUILD)/deb/$(DIST)
	cd $(BUILD)/deb/$(DIST) && env -u MAKEFLAGS -u BUILD -u DESTDIR dpkg-buildpackage --build=binary --no-sign
	cp $(BUILD)/deb/*.deb $(BUILD)

wheel: | $(SETUP) ## build a Python wheel, with the C programs in it, in build/
	$(PYTHON) -m pip wheel --quiet --no-deps --no-build-isolation --wheel-dir $(BUILD) .
