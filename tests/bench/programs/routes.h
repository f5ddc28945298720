/* The two ways in which a loop can reach MPI. */
#ifndef BENCH_ROUTES_H
#define BENCH_ROUTES_H

#include <mpi.h>

struct mpi {
    __typeof__(MPI_Allreduce) *allreduce;
    __typeof__(MPI_Irecv) *irecv;
    __typeof__(MPI_Isend) *isend;
    __typeof__(MPI_Wait) *wait;
    __typeof__(MPI_Waitall) *waitall;
    __typeof__(MPI_Send) *send;
    __typeof__(MPI_Recv) *recv;
};

/* As any program does, and so through whichever tool is preloaded. */
struct mpi route_through_tool(void);

/* Straight into the MPI library. Exits if that cannot be found. */
struct mpi route_past_tool(void);

#endif
