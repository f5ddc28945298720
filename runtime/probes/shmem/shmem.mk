# See threads.mk for -fno-lto. Debugging data for the wrappers would be most of the library.
obj/preload/runtime/probes/shmem/functions.o: override CFLAGS += -fno-lto -g0
