# TAU's Python modules. The probe looks for them beside the preloaded library.
.PHONY: install-python
install: install-python
install-python:
	install -D -m 644 -t '$(root)/lib/taut/python' $(srcdir)/runtime/probes/python/*.py
