# Binding a symbol lazily takes some KiB of the caller's stack, and the loader's locks.
lib/taut/%.so: override LINK += -Wl,-z,now

# Link-time optimisation would lose the function that is written in assembly.
%/runtime/record/own_stack.o: override CFLAGS += -fno-lto

# The hidden thread has no table of libraries for any other model to look in.
obj/preload/runtime/core/%.o obj/preload/runtime/record/%.o: override CFLAGS += -ftls-model=initial-exec
