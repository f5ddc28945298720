# What configure found of the CUDA toolkit.
include toolkit.mk
toolkit.mk: $(srcdir)/configure $(srcdir)/runtime/probes/cuda/toolkit.mk.in
	./config.status --quiet --recheck && ./config.status --quiet
Makefile: | toolkit.mk

obj/preload/runtime/probes/cuda/module/%.o: COMMON_FLAGS += $(CUDA_CFLAGS)
tidy/runtime/probes/cuda/module/%: COMMON_FLAGS += $(CUDA_CFLAGS)
$(call objects,obj/preload,$(call module_sources,cuda)): toolkit.mk

.PHONY: forget-toolkit
distclean: forget-toolkit
forget-toolkit:
	rm -f toolkit.mk
