# Link-time optimisation would lose the versions that versioned.h gives in assembly.
VERSION_SCRIPT := $(srcdir)/runtime/probes/threads/versions.map
lib/taut/libtaut.so: $(VERSION_SCRIPT)
lib/taut/libtaut.so: override LDFLAGS += -Wl,--version-script,$(VERSION_SCRIPT)
$(call objects,obj/preload,$(filter runtime/probes/threads/% runtime/probes/openmp/%,$(PROBES))): \
	override CFLAGS += -fno-lto
