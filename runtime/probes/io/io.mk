# Link-time optimisation would confuse a wrapper with the function whose symbol it takes.
$(call objects,obj/preload,$(call module_sources,io)): override CFLAGS += -fno-lto
