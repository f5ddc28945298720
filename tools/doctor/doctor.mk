# The plugin's options are judged by the plugin's own code.
bin/taut: obj/tools/spank/config.o obj/tools/spank/live_dir.o
obj/unit/taut.a: obj/unit/spank/config.o obj/unit/spank/live_dir.o

# The trial loads an MPI.
bin/taut: TOOLS_LIBS += -ldl

# The runtime does not measure a program called `taut`, so the trial runs it under another name.
.PHONY: install-doctor
install: install-doctor
install-doctor:
	install -d '$(root)/libexec/taut'
	ln -sf ../../bin/taut '$(root)/libexec/taut/taut-trial'
