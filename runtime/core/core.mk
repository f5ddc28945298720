# Binding a symbol lazily takes some KiB of the caller's stack, and the loader's locks.
lib/taut/%.so: override LINK += -Wl,-z,now

# Link-time optimisation would lose the function that is written in assembly.
%/runtime/record/own_stack.o: override CFLAGS += -fno-lto
