! ring.c in Fortran. Define MPIF_H, USE_MPI or USE_MPI_F08.
program ring
#if defined(USE_MPI_F08)
#define IERROR
    use mpi_f08
    implicit none
    type(MPI_Request) :: request
#else
#define IERROR , ierror
#if defined(USE_MPI)
    use mpi
    implicit none
#else
    implicit none
    include 'mpif.h'
#endif
    integer :: request
#endif
    integer :: rank, ranks, lap, total, ierror
    integer, asynchronous :: token

    call MPI_Init(ierror)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank IERROR)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks IERROR)
    do lap = 0, 99
        call MPI_Irecv(token, 1, MPI_INTEGER, mod(rank + ranks - 1, ranks), 1, MPI_COMM_WORLD, request IERROR)
        call MPI_Send(lap, 1, MPI_INTEGER, mod(rank + 1, ranks), 1, MPI_COMM_WORLD IERROR)
        call MPI_Wait(request, MPI_STATUS_IGNORE IERROR)
    end do
    total = rank + 1
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD IERROR)
    call MPI_Barrier(MPI_COMM_WORLD IERROR)
    call MPI_Finalize(ierror)
    if (rank == 0) print '(a,i0,a,i0)', 'sum ', total, ' token ', token
end program ring
