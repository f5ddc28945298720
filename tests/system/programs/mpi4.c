/* On two ranks: the calls that MPI 4 added. With an argument, a session and no MPI_Init. */
#include <mpi.h>

#if MPI_VERSION >= 4
static double out[64], in[64];

static int use_session(void)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    int rank;

    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "ring", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Sendrecv(out, 1, MPI_DOUBLE, !rank, 0, in, 1, MPI_DOUBLE, !rank, 0, comm,
                 MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    return MPI_Session_finalize(&session);
}

int main(int argc, char **argv)
{
    const MPI_Count counts[] = {3, 3};
    const MPI_Aint places[] = {0, 3};
    MPI_Request request;
    int rank;

    if (argc > 1)
        return use_session();
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Irecv_c(in, 64, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, &request);
    MPI_Send_c(out, 5, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Isendrecv(out, 2, MPI_DOUBLE, !rank, 1, in, 2, MPI_DOUBLE, !rank, 1, MPI_COMM_WORLD,
                  &request);
    MPI_Waitall(1, &request, (MPI_Status[1]){0});
    MPI_Alltoallv_c(out, counts, places, MPI_DOUBLE, in, counts, places, MPI_DOUBLE,
                    MPI_COMM_WORLD);
    MPI_Allreduce_init(out, in, 4, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    for (int i = 0; i < 3; i++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
    return MPI_Finalize();
}
#else
int main(void)
{
    return 1;
}
#endif
