/*
 * many_nodes DIR RANKS NODES PEERS STEPS: records the job of mock_stencil.h in DIR/record, under
 * TAUT_SETTINGS, and saves and packs each node's share as its epilog would. Each node prints the
 * bytes of its raw file and the CPU seconds of that phase.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/record/clock.h"
#include "runtime/record/environment.h"
#include "runtime/record/node_file.h"
#include "tests/bench/programs/mock_stencil.h"
#include "tests/unit/fake_clock.h"
#include "tools/pack/node.h"

static int this_node;

/* The writer names its file after the host. */
int uname(struct utsname *name)
{
    *name = (struct utsname){0};
    snprintf(name->nodename, sizeof name->nodename, "n%d", this_node);
    return 0;
}

static double cpu_seconds(void)
{
    struct rusage used;

    getrusage(RUSAGE_SELF, &used);
    return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

static bool child_succeeds(void)
{
    int status;

    return wait(&status) > 0 && status == 0;
}

static bool probe_clock(const struct node_place *place, int64_t time, GError **error)
{
    taut_clock_is_counter = false;
    fake_clock_set(time);

    struct taut_clock_sample sample = taut_clock_sample();

    sample.reference_ns = (uint64_t)(FAKE_EPOCH + time);
    return node_note_clock(place, &sample, error);
}

static bool end_node(const struct node_place *place, int64_t time, int first, int end,
                     GError **error)
{
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(struct taut_task_end));
    double began = cpu_seconds();
    char path[PATH_MAX];
    struct stat raw;

    if (!probe_clock(place, time, error))
        return false;
    for (int rank = first; rank < end; rank++)
        g_array_append_vals(ends, &(struct taut_task_end){rank, 0, taut_clock_ns(CLOCK_MONOTONIC)},
                            1);
    if (!node_save(place, (struct taut_task_end *)ends->data, ends->len, error))
        return false;
    if (taut_node_file_path(path, place->dir, NULL) != 0 || stat(path, &raw) != 0)
        return fail_errno(error, "cannot find the node's file");
    if (!node_pack(place, error))
        return false;
    printf("%jd %f\n", (intmax_t)raw.st_size, cpu_seconds() - began);
    rmdir(place->live);
    return true;
}

static bool run_node(const struct stencil *stencil, int nodes, const char *dir, GError **error)
{
    g_autofree char *live = g_strdup_printf("/dev/shm/taut-mock-%d", (int)getpid());
    const struct node_place place = {dir, live, NULL};
    int first = (int)((int64_t)stencil->ranks * this_node / nodes);
    int end = (int)((int64_t)stencil->ranks * (this_node + 1) / nodes);

    g_setenv(TAUT_ENV_DIR, dir, TRUE);
    g_setenv(TAUT_ENV_LIVE, live, TRUE);
    fake_clock_start((struct clock_fault){.uptime = this_node * SECOND});
    if (!probe_clock(&place, 0, error))
        return false;
    for (int rank = first; rank < end; rank++) {
        if (fork() == 0) {
            stencil_record_rank(stencil, rank);
            exit(0);
        }
        if (!child_succeeds())
            return fail(error, "rank %d failed", rank);
    }
    return end_node(&place, stencil->steps * STENCIL_STEP_NS, first, end, error);
}

int main(int argc, char **argv)
{
    if (argc != 6) {
        fputs("usage: many_nodes DIR RANKS NODES PEERS STEPS\n", stderr);
        return 2;
    }

    const struct stencil stencil = {(int)strtol(argv[2], NULL, 10), (int)strtol(argv[4], NULL, 10),
                                    strtol(argv[5], NULL, 10)};
    int nodes = (int)strtol(argv[3], NULL, 10), at_once = (int)g_get_num_processors();
    bool is_good = true;

    for (this_node = 0; this_node < nodes + at_once; this_node++) {
        g_autoptr(GError) error = NULL;

        if (this_node >= at_once)
            is_good &= child_succeeds();
        if (this_node < nodes && fork() == 0) {
            if (!run_node(&stencil, nodes, argv[1], &error))
                fprintf(stderr, "many_nodes: %s\n", error->message);
            return error != NULL;
        }
    }
    return !is_good;
}
