# TAU's MPI timers get their groups from the probe's own table.
$(addsuffix /tools/read/tau/timer_names.o,obj/tools obj/unit obj/fuzz): generated/mpi_functions.h
