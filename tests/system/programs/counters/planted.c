/*
 * Known counts in known regions, and in an MPI call. What depends on the machine is printed: the
 * wall time of "busy", and the context switches around "asleep".
 */
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>
#include <taut.h>

#include "faults.h"

static void faults_in(const char *region, long count)
{
    taut_begin(region);
    fault(count);
    taut_end(region);
}

static void *work(void *unused)
{
    faults_in("worker", 700);
    return unused;
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the type
static void combine(void *in, void *out, int *count, MPI_Datatype *type)
{
    (void)in, (void)out, (void)count, (void)type;
    fault(5000);
}

static void fault_in_kernel(long count)
{
    int zeros = open("/dev/zero", O_RDONLY);

    if (read(zeros, fresh_pages(count), (size_t)(count * getpagesize())) < 0)
        abort();
    close(zeros);
}

static long switches(void)
{
    struct rusage usage;

    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw + usage.ru_nivcsw;
}

static void spin_and_sleep(void)
{
    double start = MPI_Wtime();

    taut_begin("busy");
    spin(50000000);
    taut_end("busy");

    double busy_s = MPI_Wtime() - start;
    long before = switches();

    taut_begin("asleep");
    for (int i = 0; i < 20; i++)
        nanosleep(&(struct timespec){0, 5000000}, NULL);
    taut_end("asleep");
    printf("{\"busy_ns\": %.0f, \"switches\": %ld}\n", busy_s * 1e9, switches() - before);
}

int main(int argc, char **argv)
{
    int rank, sum = 0;
    pthread_t worker;
    MPI_Op operation;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    faults_in("warming", 1);
    for (int i = 0; i < 10; i++) {
        taut_begin("outer");
        fault(100L * (rank + 1));
        faults_in("inner", 30);
        taut_end("outer");
    }
    spin_and_sleep();
    taut_begin("kernel");
    fault_in_kernel(400);
    taut_end("kernel");
    pthread_create(&worker, NULL, work, NULL);
    pthread_join(worker, NULL);
    MPI_Op_create(combine, 1, &operation);
    MPI_Reduce_local(&rank, &sum, 1, MPI_INT, operation);
    return MPI_Finalize();
}
