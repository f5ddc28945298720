# On LINK, so that it follows the version script of threads.mk, whose first version must stay first.
OPENCL_VERSIONS := $(srcdir)/runtime/probes/opencl/versions.map
lib/taut/libtaut.so: $(OPENCL_VERSIONS)
lib/taut/libtaut.so: override LINK += -Wl,--version-script,$(OPENCL_VERSIONS)
obj/preload/runtime/probes/opencl/calls.o: override CFLAGS += -fno-lto
