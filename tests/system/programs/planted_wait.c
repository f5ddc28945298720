/*
 * Each rank in the lower half has a partner in the upper half. They take turns to keep each other
 * waiting in MPI_Sendrecv, the lower one twice as often. A delay begins only once the waiting rank
 * has spoken from inside that call, so the call cannot be shorter than the delay.
 */
#include "ledger.h"

enum { TURNS = 6, DELAY_US = 200000 };

static void wait_for(int partner, int ready)
{
    int answer;

    CALL(Sendrecv, &ready, 1, MPI_INT, partner, 0, &answer, 1, MPI_INT, partner, 0, MPI_COMM_WORLD,
         MPI_STATUS_IGNORE);
    ledger_sent(ready, sizeof ready);
    ledger_received(answer, sizeof answer);
}

static void delay(int partner)
{
    int message;

    CALL(Recv, &message, 1, MPI_INT, partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    ledger_received(message++, sizeof message);
    pause_us(DELAY_US);
    CALL(Send, &message, 1, MPI_INT, partner, 0, MPI_COMM_WORLD);
    ledger_sent(message, sizeof message);
}

int main(int argc, char **argv)
{
    int rank, ranks;

    ledger_open(0);
    CALL(Init, &argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int turn = 0; turn < TURNS; turn++) {
        int partner = (rank + ranks / 2) % ranks;

        if ((rank < partner) == (turn % 3 == 1))
            wait_for(partner, 2 * (turn * ranks + rank));
        else
            delay(partner);
    }
    CALL(Finalize);
    return 0;
}
