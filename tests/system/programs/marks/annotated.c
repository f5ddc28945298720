/* Every mark of taut.h, a known number of times, on each rank. With "kill", it dies in a region. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <taut.h>
#include <unistd.h>

void library_work(void);

static void *worker(void *handle)
{
    for (int i = 0; i < 7; i++) {
        taut_enter(*(taut_handle *)handle);
        taut_leave(*(taut_handle *)handle);
    }
    return NULL;
}

static void exchange(int rank, int bytes)
{
    static char out[4096], in[4096];

    MPI_Sendrecv(out, bytes, MPI_BYTE, rank ^ 1, 0, in, bytes, MPI_BYTE, rank ^ 1, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void step(int rank, int number)
{
    TAUT_SCOPE("solve");
    taut_parameter("size", number % 2 ? 100 : 200);
    usleep(10000);
    taut_set_category("Halo");
    exchange(rank, 1000);
    TRACE_smpi_set_category("SendResults");
    exchange(rank, 24);
    taut_set_category(NULL);
    exchange(rank, 1);
    taut_value("residual", number);
}

int main(int argc, char **argv)
{
    taut_handle kernel = taut_region("kernel");
    char name[] = "buffer-0";
    pthread_t thread;
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    taut_metadata("mesh", "128 x 128");
    taut_phase_begin("setup");
    library_work();
    for (int i = 0; i < 6; i++) {
        name[7] = (char)('0' + i % 2);
        taut_begin(name);
        taut_end(name);
    }
    taut_phase_end("setup");
    for (int i = 0; i < 3; i++) {
        taut_dynamic_phase_begin("step");
        step(rank, i);
        taut_phase_end("step");
    }
    pthread_create(&thread, NULL, worker, &kernel);
    pthread_join(thread, NULL);
    if (argc > 1 && strcmp(argv[1], "kill") == 0) {
        taut_begin("doomed");
        MPI_Barrier(MPI_COMM_WORLD);
        raise(SIGKILL);
    }
    if (rank == 0)
        printf("measuring: %d\n", taut_is_measuring());
    return MPI_Finalize();
}
