/*
 * stolen SECONDS [PERIOD_NS]: reads the clock for that long, and prints the nanoseconds that were
 * taken from it in short interruptions. It makes an MPI call now and then, where a tool may record
 * its samples. With a period, it has the kernel take samples that nobody reads.
 */
#include <linux/perf_event.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "now.h"

/* A shorter gap is the loop's own, and a longer one is another process's turn. */
enum { SHORTEST_NS = 500, LONGEST_NS = 200 * 1000, TURNS_BETWEEN_CALLS = 20000 };

enum { SAMPLE_BYTES = 24, RING_PAGES = 8 };

/* A ring that is mapped read-only is overwritten, and never fills. */
static const volatile struct perf_event_mmap_page *open_ring(uint64_t period_ns)
{
    struct perf_event_attr event = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof event,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = period_ns,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    void *page = mmap(NULL, (size_t)(1 + RING_PAGES) * (size_t)getpagesize(), PROT_READ, MAP_SHARED,
                      (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0), 0);

    return page == MAP_FAILED ? NULL : page;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);

    const volatile struct perf_event_mmap_page *ring =
        argc > 2 ? open_ring(strtoull(argv[2], NULL, 10)) : NULL;
    int64_t length = argc > 1 ? (int64_t)(strtod(argv[1], NULL) * 1e9) : 0;
    int64_t before = (int64_t)now_ns(), spent = 0, stolen = 0;

    for (long turn = 1; spent < length; turn++) {
        int64_t gap = (int64_t)now_ns() - before;

        before += gap;
        spent += gap < LONGEST_NS ? gap : 0;
        stolen += gap > SHORTEST_NS && gap < LONGEST_NS ? gap : 0;
        if (turn % TURNS_BETWEEN_CALLS == 0)
            MPI_Barrier(MPI_COMM_SELF);
    }
    printf("stolen %lld\n", (long long)stolen);
    printf("samples %lld\n", ring ? (long long)(ring->data_head / SAMPLE_BYTES) : 0);
    return MPI_Finalize();
}
