#include "tests/unit/recording.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/record/clock.h"
#include "runtime/record/environment.h"
#include "runtime/record/node_file.h"
#include "tools/tree.h"

#define UNLIMITED "18446744073709551615"
#define SETTINGS                                                                                   \
    "trace=1;fold_polls=1;ranks=all;rank_budget=" UNLIMITED ";step_budget=" UNLIMITED              \
    ";duration=" UNLIMITED

static const struct node_place place = {RESULTS, "live", NULL};

/* Freed memory that the sanitizer holds back makes every fork slower. */
const char *__asan_default_options(void)
{
    return "quarantine_size_mb=4";
}

void assert_no_error(const GError *error)
{
    assert_string_equal(error ? error->message : "", "");
}

/* Runs after the runtime's own handler, and spares each child the leak check. */
static void end_rank(void)
{
    _exit(0);
}

static void run_rank(const struct recording *recording, int rank)
{
    /* The runtime takes the first item that has a key. */
    g_autofree char *settings =
        g_strconcat(recording->settings ? recording->settings : "", ";" SETTINGS, NULL);

    signal(SIGSEGV, SIG_DFL);
    atexit(end_rank);
    g_setenv(TAUT_ENV_DIR, place.dir, TRUE);
    g_setenv(TAUT_ENV_LIVE, place.live, TRUE);
    g_setenv(TAUT_ENV_SETTINGS, settings, TRUE);
    g_unsetenv(TAUT_ENV_PART);
    mock_init(rank, recording->ranks, !recording->has_real_clock);
    recording->program(rank, recording->data);
    exit(0);
}

static void probe_clock_at(int64_t time)
{
    g_autoptr(GError) error = NULL;

    taut_clock_is_counter = false;
    fake_clock_set(time);

    struct taut_clock_sample sample = taut_clock_sample();

    sample.reference_ns = (uint64_t)(FAKE_EPOCH + time);
    node_note_clock(&place, &sample, &error);
    assert_no_error(error);
}

static void end_node(const struct recording *recording, int rank, int status)
{
    g_autofree char *name = g_strdup_printf(RESULTS "/record/node%d" TAUT_RAW_SUFFIX, rank);
    g_autoptr(GError) error = NULL;
    char path[PATH_MAX];

    if (recording->probes > 1)
        probe_clock_at(recording->elapsed);
    fake_clock_set(recording->elapsed);
    node_save(&place, &(struct taut_task_end){rank, status, taut_clock_ns(CLOCK_MONOTONIC)}, 1,
              &error);
    fake_clock_stop();
    assert_no_error(error);
    assert_int_equal(rmdir(place.live), 0);
    assert_int_equal(taut_node_file_path(path, place.dir, NULL), 0);
    assert_int_equal(rename(path, name), 0);
}

int record(const struct recording *recording)
{
    int status = 0;

    tree_remove(RESULTS);
    tree_remove(place.live);
    g_mkdir_with_parents(RESULTS "/record", 0700);
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* so as to wait for what a rank forks too */
    for (int rank = 0; rank < recording->ranks; rank++) {
        assert_int_equal(status, 0);
        if (!recording->has_real_clock)
            fake_clock_start(recording->faults[rank]);
        if (recording->probes > 0)
            probe_clock_at(0);
        fflush(NULL);

        pid_t child = fork();

        if (child == 0)
            run_rank(recording, rank);
        assert_int_equal(waitpid(child, &status, 0), child);
        while (wait(NULL) > 0)
            continue;
        end_node(recording, rank, status);
    }
    return status;
}

void pack_results(void)
{
    g_autoptr(GError) error = NULL;

    node_pack_all(RESULTS, &error);
    assert_no_error(error);
}

struct run *open_run(const char *path)
{
    g_autoptr(GError) error = NULL;
    struct run *run = run_open(path, &error);

    assert_no_error(error);
    return run;
}

struct run *open_results(void)
{
    return open_run(RESULTS);
}

struct summary *open_summary(const char *dir)
{
    g_autoptr(GError) error = NULL;
    struct summary *summary = summary_open(dir, &error);
    struct replay replay = {0};

    assert_no_error(error);

    summary_replay(summary, (char *const *)export_names(), ".",
                   &(struct export_options){.viewer_calls = G_MAXUINT64}, replay, &error);
    assert_no_error(error);
    return summary;
}

char *read_text(const char *path)
{
    char *text = NULL;

    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}
