/*
 * many_ranks RANKS STEPS: records a halo exchange of more ranks than one machine can run, with the
 * runtime's own event path, the unit tests' mock probe and their clock. The ranks run in turn, each
 * from time 0. The variables of runtime/record/environment.h say where the record goes.
 */
#include <glib.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/fake_clock.h"
#include "tests/unit/mock_probe.h"

enum { STEP_NS = 10000, START_NS = 500, WAIT_NS = 5000, BYTES = 512, REQUESTS = 4 };

static void exchange(int64_t time, int rank, int ranks, GRand *random)
{
    struct mock_request requests[REQUESTS];

    for (int i = 0; i < REQUESTS; i++, time += START_NS) {
        bool sends = i >= REQUESTS / 2;
        int tag = i % 2, peer = (rank + (tag == sends ? 1 : ranks - 1)) % ranks;

        requests[i] = (struct mock_request){
            {time, time + g_rand_int_range(random, 40, START_NS), sends ? MOCK_ISEND : MOCK_IRECV,
             .communicator = TAUT_COMMUNICATOR_WORLD, peer, BYTES, tag},
            .bytes = BYTES};
        mock_start(&requests[i]);
    }

    const struct mock_call wait = {time, time + g_rand_int_range(random, 40, WAIT_NS), MOCK_WAITALL,
                                   .peer = TAUT_NO_PEER};

    mock_enter(&wait);
    for (int i = 0; i < REQUESTS; i++)
        mock_complete(&requests[i]);
    mock_leave(&wait);
}

static void run_rank(int rank, int ranks, int64_t steps)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)rank);

    fake_clock_start((struct clock_fault){0});
    mock_init(rank, ranks, true);
    for (int64_t step = 0; step < steps; step++)
        exchange(step * STEP_NS, rank, ranks, random);
    mock_finalize(steps * STEP_NS);
}

int main(int argc, char **argv)
{
    int ranks = argc == 3 ? (int)strtol(argv[1], NULL, 10) : 0, status = ranks > 0 ? 0 : 1;

    for (int rank = 0; rank < ranks && status == 0; rank++) {
        pid_t child = fork();

        if (child == 0) {
            run_rank(rank, ranks, strtol(argv[2], NULL, 10));
            return 0;
        }
        if (child < 0 || waitpid(child, &status, 0) < 0)
            return 1;
    }
    return status != 0;
}
