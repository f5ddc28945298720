/*
 * workload LOOP CALLS REPORT single|multiple
 *
 * Runs a loop of about CALLS calls on each rank and writes a line of JSON for each rank to the
 * FIFO REPORT. The FIFO stays open until the process is gone, so its reader also learns when the
 * tool's exit handlers have finished writing. With no calls, this is the start-up probe.
 * "multiple" asks for MPI_THREAD_MULTIPLE, and still calls from one thread.
 */
#include "loops.h"
#include "now.h"

#include <fcntl.h>
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLOCKS = 64 };

/* Fortran calls go through a binding library, which the driver times in a bare run instead. */
#ifdef FORTRAN_LOOPS
enum { CAN_GO_PAST_TOOL = 0 };
#else
enum { CAN_GO_PAST_TOOL = 1 };
#endif

struct times {
    long long launched, main, initialised, stopped; /* instants */
    long long through_tool, past_tool;              /* durations */
};

static long peak_resident_kib(void)
{
    static const char key[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        return 0;
    long kib = 0;
    char line[256];
    while (fgets(line, sizeof line, status))
        if (strncmp(line, key, strlen(key)) == 0)
            kib = strtol(line + strlen(key), NULL, 10);
    fclose(status);
    return kib;
}

static long iterations_for(const struct loop *loop, long calls)
{
    int each = 0;
    for (int i = 0; i < LOOP_MAX_FUNCTIONS; i++)
        each += loop->calls[i].times;
    return each ? calls / each : calls;
}

/*
 * The latency between two ranks depends on where their cores and shared pages happen to lie, and
 * differs between runs by more than a good tool adds. So each run is its own baseline: blocks of
 * calls through the tool alternate with equal blocks that go past it.
 */
static void time_loop(const struct loop *loop, long iterations, struct times *times)
{
    const struct mpi through_tool = route_through_tool();
    const struct mpi past_tool = route_past_tool();
    int rank;
    int ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (CAN_GO_PAST_TOOL)
        loop->run(&past_tool, iterations / BLOCKS, rank, ranks);
    MPI_Barrier(MPI_COMM_WORLD);

    times->stopped = now_ns();
    for (int block = 0; block < BLOCKS; block++) {
        long length = (iterations + block) / BLOCKS;
        long long start = times->stopped;
        if (CAN_GO_PAST_TOOL)
            loop->run(&past_tool, length, rank, ranks);
        long long middle = now_ns();
        loop->run(&through_tool, length, rank, ranks);
        times->stopped = now_ns();
        times->past_tool += middle - start;
        times->through_tool += times->stopped - middle;
    }
}

/* One write, so that the ranks' lines cannot mix. */
static int report(int fd, const struct loop *loop, long iterations, const struct times *at)
{
    char line[PIPE_BUF];
    int length = snprintf(line, sizeof line,
                          "{\"launched\": %lld, \"main\": %lld, \"initialised\": %lld, "
                          "\"stopped\": %lld, \"through_tool\": %lld, \"past_tool\": %lld, "
                          "\"peak_kib\": %ld, \"calls\": {",
                          at->launched, at->main, at->initialised, at->stopped, at->through_tool,
                          at->past_tool, peak_resident_kib());
    for (int i = 0; i < LOOP_MAX_FUNCTIONS && loop->calls[i].function; i++)
        length += snprintf(line + length, sizeof line - length, "\"%s\": %ld, ",
                           loop->calls[i].function, loop->calls[i].times * iterations);
    length += snprintf(line + length, sizeof line - length, "\"MPI_Barrier\": 1}}\n");
    return write(fd, line, length) == length ? 0 : -1;
}

static void initialise(int *argc, char ***argv, const char *threads)
{
    if (strcmp(threads, "multiple") != 0) {
        MPI_Init(argc, argv);
        return;
    }
    int provided;
    MPI_Init_thread(argc, argv, MPI_THREAD_MULTIPLE, &provided);
    if (provided != MPI_THREAD_MULTIPLE) {
        fputs("workload: this MPI lacks MPI_THREAD_MULTIPLE\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

int main(int argc, char **argv)
{
    struct times at = {.main = now_ns()};
    const char *launched = getenv("BENCH_LAUNCHED_NS");
    at.launched = launched ? strtoll(launched, NULL, 10) : at.main;

    const struct loop *loop = argc == 5 ? loop_find(argv[1]) : NULL;
    if (!loop) {
        fputs("usage: workload LOOP CALLS REPORT single|multiple\n", stderr);
        return 2;
    }
    long iterations = iterations_for(loop, strtol(argv[2], NULL, 10));
    int fd = open(argv[3], O_WRONLY | O_CLOEXEC);
    if (fd < 0) {
        perror(argv[3]);
        return 1;
    }

    initialise(&argc, &argv, argv[4]);
    at.initialised = now_ns();
    time_loop(loop, iterations, &at);
    MPI_Finalize();
    return report(fd, loop, iterations, &at) == 0 ? 0 : 1;
}
