# Link-time optimisation would confuse a wrapper with the function whose symbol it takes, and a
# sanitizer finds the program's frames by their pointers.
$(call objects,obj/preload,$(call module_sources,heap)): override CFLAGS += -fno-lto -fno-omit-frame-pointer

unit/test_heap_blocks: obj/unit/runtime/probes/heap/module/blocks.o
unit/test_heap_blocks: override TOOLS_LIBS += obj/unit/taut.a
