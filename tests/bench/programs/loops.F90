! The loops allreduce and self, through `use mpi` or, with BINDING_mpi_f08 defined, `use mpi_f08`.
! Linked beside loops.c, they replace its own. They take no route, so no call goes past the tool.
module loops
    use, intrinsic :: iso_c_binding, only: c_int, c_long, c_ptr
#ifdef BINDING_mpi_f08
    use mpi_f08
#define REQUEST type(MPI_Request)
#else
    use mpi
#define REQUEST integer
#endif
    implicit none

contains

    subroutine run_allreduce(route, iterations, rank, ranks) bind(c)
        type(c_ptr), value :: route
        integer(c_long), value :: iterations
        integer(c_int), value :: rank, ranks
        double precision :: term, total
        integer(c_long) :: i
        integer :: error

        term = rank
        do i = 1, iterations
            call MPI_Allreduce(term, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
        end do
    end subroutine

    subroutine run_self(route, iterations, rank, ranks) bind(c)
        type(c_ptr), value :: route
        integer(c_long), value :: iterations
        integer(c_int), value :: rank, ranks
        double precision, asynchronous :: sent, received
        REQUEST :: requests(2)
        integer(c_long) :: i
        integer :: error

        sent = rank
        do i = 1, iterations
            call MPI_Irecv(received, 1, MPI_DOUBLE_PRECISION, rank, 0, MPI_COMM_WORLD, &
                           requests(1), error)
            call MPI_Isend(sent, 1, MPI_DOUBLE_PRECISION, rank, 0, MPI_COMM_WORLD, &
                           requests(2), error)
            call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
        end do
    end subroutine

end module
