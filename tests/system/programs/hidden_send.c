/*
 * On four ranks. Rank 0 sends one of its messages from a callback inside another MPI call, where it
 * is not recorded. Rank 1 gets it before an ordinary one with the same tag; just after, rank 2
 * sends to rank 3.
 */
#include "ledger.h"

enum { HIDDEN, ORDINARY, LATER };

static int send_hidden(MPI_Comm comm, int key, void *value, void *state)
{
    (void)key, (void)value, (void)state;
    return MPI_Send(NULL, 0, MPI_INT, 1, ORDINARY, comm);
}

int main(int argc, char **argv)
{
    int rank, key;

    ledger_open(0);
    CALL(Init, &argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    CALL(Barrier, MPI_COMM_WORLD);
    if (rank == 0) {
        CALL(Comm_create_keyval, MPI_COMM_NULL_COPY_FN, send_hidden, &key, NULL);
        CALL(Comm_set_attr, MPI_COMM_WORLD, key, NULL);
        CALL(Comm_delete_attr, MPI_COMM_WORLD, key);
        CALL(Send, NULL, 0, MPI_INT, 1, ORDINARY, MPI_COMM_WORLD);
        ledger_sent(ORDINARY, 0);
    } else if (rank == 1) {
        for (int message = HIDDEN; message <= ORDINARY; message++)
            CALL(Recv, NULL, 0, MPI_INT, 0, ORDINARY, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        ledger_received(ORDINARY, 0);
    }
    CALL(Barrier, MPI_COMM_WORLD);
    if (rank == 2) {
        CALL(Send, NULL, 0, MPI_INT, 3, LATER, MPI_COMM_WORLD);
        ledger_sent(LATER, 0);
    } else if (rank == 3) {
        CALL(Recv, NULL, 0, MPI_INT, 2, LATER, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        ledger_received(LATER, 0);
    }
    CALL(Finalize);
    return 0;
}
