# The man pages and the completion. The pages take their reference from the command that was just
# built, so they are left out where it cannot run, as well as where there is no scdoc.
SCDOC := scdoc
MAN_SOURCES := $(wildcard $(srcdir)/docs/man/*.scd)
MAN_EXPANDER := $(srcdir)/tools/commands/manual.py

generated/man.stamp: $(MAN_SOURCES) $(MAN_EXPANDER) $(wildcard $(srcdir)/docs/*.md) bin/taut
	@rm -rf generated/man && mkdir -p generated/man
	@if ! command -v $(SCDOC) >/dev/null; then \
		echo 'No man pages are built: there is no scdoc.' >&2; \
	elif ! bin/taut --version >/dev/null 2>&1; then \
		echo 'No man pages are built: bin/taut does not run on this machine.' >&2; \
	else \
		for source in $(MAN_SOURCES); do page=generated/man/$$(basename $$source .scd); \
			$(PYTHON) $(MAN_EXPANDER) bin/taut $$source >$$page.scd && \
			$(SCDOC) <$$page.scd >$$page || exit; \
		done; \
	fi
	@touch $@

.PHONY: install-manual
all: generated/man.stamp
install: install-manual
install-manual: generated/man.stamp
	for page in generated/man/*.[1-8]; do test ! -e "$$page" || \
		install -D -m 644 -t '$(root)/share/man/'man$${page##*.} $$page || exit; done
	install -D -m 644 $(srcdir)/tools/commands/completion.bash \
		'$(root)/share/bash-completion/completions/taut'
