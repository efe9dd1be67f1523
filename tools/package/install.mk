# Installing and packaging. The runner finds its data and the C programs
# relative to itself, so an installed tree works wherever it is put.

BINDIR = $(DESTDIR)$(PREFIX)/bin
DATADIR = $(DESTDIR)$(PREFIX)/share/perfcompat
DOCDIR = $(DESTDIR)$(PREFIX)/share/doc/perfcompat
MANDIR = $(DESTDIR)$(PREFIX)/share/man/man1
DATA := $(shell find runner/perfcompat fixtures/cases fixtures/recordings fixtures/reencodings.toml matrix -type f ! -name '*.pyc')
DIST := perfcompat-$(VERSION)

.PHONY: install uninstall dist deb

install: all ## install under PREFIX (/usr/local), staged in DESTDIR
	rm -rf "$(DATADIR)"
	install -d "$(BINDIR)" "$(DOCDIR)/docs/format" "$(MANDIR)"
	install $(BUILD)/perfcompat-gen $(BUILD)/perfcompat-check $(BUILD)/perfcompat-workload "$(BINDIR)"
	@$(call launcher,"$(BINDIR)/perfcompat",../share/perfcompat/runner)
	@install -d "$(DATADIR)"
	@cp --parents $(DATA) "$(DATADIR)"
	@chmod -R u=rwX,go=rX "$(DATADIR)"
	install -m 644 README.md "$(DOCDIR)"
	install -m 644 $(wildcard docs/*.md docs/*.png) "$(DOCDIR)/docs"
	install -m 644 docs/format/*.md "$(DOCDIR)/docs/format"
	install -m 644 docs/man/*.1 "$(MANDIR)"

uninstall: ## remove what install put there
	rm -f $(foreach program,$(notdir $(PROGRAMS)),"$(BINDIR)/$(program)" "$(MANDIR)/$(program).1")
	rm -rf "$(DATADIR)" "$(DOCDIR)"

dist: ## pack the committed sources as build/perfcompat-VERSION.tar.gz
	@mkdir -p $(BUILD)
	git archive --prefix=$(DIST)/ -o $(BUILD)/$(DIST).tar.gz HEAD

deb: all ## build a Debian package in build/
	rm -rf $(BUILD)/deb
	@$(MAKE) --no-print-directory install DESTDIR=$(abspath $(BUILD))/deb/debian/perfcompat \
		PREFIX=/usr PYTHON=/usr/bin/python3
	tools/package/make-deb $(VERSION) $(BUILD)/deb $(BUILD)
