/* SimGrid's name for MPI with the tracing calls. */
#include <mpi.h>
#include <simgrid/instr.h>
