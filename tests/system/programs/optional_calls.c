/* Finds out what its MPI has, in the two ways that portable programs do, and prints it. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#include <mpi-ext.h>

extern int MPI_Send_c(void) __attribute__((weak));

int main(void)
{
    MPI_Init(NULL, NULL);
    printf("weak %d, dlsym %d %d, an extension says %d\n", MPI_Send_c != NULL,
           dlsym(RTLD_DEFAULT, "MPI_Session_init") != NULL, dlsym(RTLD_DEFAULT, "MPI_Send") != NULL,
           MPIX_Query_cuda_support());
    return MPI_Finalize();
}
