#include "tools/step/sweep.h"

#include <string.h>
#include <unistd.h>

#include "runtime/record/environment.h"
#include "runtime/record/mapping.h"
#include "runtime/record/node_file.h"
#include "runtime/record/place.h"
#include "spank/protocol.h"
#include "tools/installation.h"
#include "tools/pack/node.h"
#include "tools/read/blocks.h"
#include "tools/step/phases.h"
#include "tools/step/probe.h"
#include "tools/step/slurm.h"
#include "tools/step/tree.h"

#define LIVE_PARENT "/dev/shm"
#define STEP_PATIENCE_SECONDS "60"

enum {
    EPILOG_PACK_S = 3, /* Slurm kills a task epilog after 5 s, and complains */
    LATE_EPILOG_S = 5,
    POLL_US = 20000,
};

char *sweep_live_path(const char *key)
{
    return g_strconcat(LIVE_PARENT "/taut-", key, NULL);
}

static GPtrArray *list_live_directories(const char *key)
{
    g_autofree char *live = sweep_live_path(key);
    GPtrArray *paths = tree_list(LIVE_PARENT);

    for (guint i = paths->len; i-- > 0;)
        if (!g_str_has_prefix(paths->pdata[i], live))
            g_ptr_array_remove_index(paths, i);
    return paths;
}

bool sweep_has_live_files(const char *key)
{
    g_autoptr(GPtrArray) lives = list_live_directories(key);

    return lives->len > 0;
}

bool sweep_must_wait(const char *key)
{
    g_autoptr(GPtrArray) lives = list_live_directories(key);

    for (guint i = 0; i < lives->len; i++) {
        g_autofree char *counter = g_build_filename(lives->pdata[i], TAUT_LIVE_NODE_NAME, NULL);

        if (taut_file_is_mapped(counter))
            return true;
    }
    return false;
}

/* A node on which nothing was recorded gets no file. */
static bool save(const struct node_place *place, const struct taut_task_end *end, GError **error)
{
    const char *host = g_getenv("SLURM_SRUN_COMM_HOST");
    bool is_saved = true;

    if (node_has_raw_file(place) || access(place->live, F_OK) == 0) {
        struct taut_clock_sample sample =
            probe_clock(host && place->part ? host : "127.0.0.1", phase_getenv(STEP_ENV_CLOCK));

        is_saved = (!sample.reference_ns || node_note_clock(place, &sample, error)) &&
                   node_save(place, end, end != NULL, error);
    }
    tree_remove(place->live);
    return is_saved;
}

/* The steps that have a raw file or live files on this node. */
static GHashTable *list_steps(const char *dir, const char *key)
{
    GHashTable *steps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) lives = list_live_directories(key);
    g_autoptr(GPtrArray) files = blocks_list_files(dir, NULL);
    g_autofree char *host = g_strdup_printf("%s%c", g_get_host_name(), TAUT_PART_SEPARATOR);

    for (guint i = 0; i < lives->len; i++) {
        const char *step = strchr(lives->pdata[i], TAUT_PART_SEPARATOR);

        if (step)
            g_hash_table_add(steps, g_strdup(step + 1));
    }
    for (guint i = 0; files && i < files->len; i++) {
        const char *name = files->pdata[i];

        if (g_str_has_prefix(name, host) && g_str_has_suffix(name, TAUT_RAW_SUFFIX))
            g_hash_table_add(steps, g_strndup(name + strlen(host), strlen(name) - strlen(host) -
                                                                       strlen(TAUT_RAW_SUFFIX)));
    }
    return steps;
}

bool sweep_node(const char *dir, const char *key, const struct taut_task_end *end, GError **error)
{
    g_autofree char *live = sweep_live_path(key);
    g_autoptr(GHashTable) steps = list_steps(dir, key);
    bool is_saved = save(&(struct node_place){dir, live, NULL}, end, error);
    GHashTableIter iterator;
    gpointer step;

    g_hash_table_iter_init(&iterator, steps);
    while (g_hash_table_iter_next(&iterator, &step, NULL)) {
        g_autofree char *own = g_strdup_printf("%s%c%s", live, TAUT_PART_SEPARATOR, (char *)step);
        const struct node_place place = {dir, own, step};

        is_saved &= save(&place, NULL, is_saved ? error : NULL);
        node_pack(&place, NULL);
    }
    return is_saved;
}

enum siblings { NO_SIBLING, SIBLINGS_ENDED, SIBLING_RUNS };

/* The other children of slurmstepd are the step's other tasks on this node. */
static enum siblings find_siblings(void)
{
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    enum siblings found = NO_SIBLING;

    for (const char *pid; processes && (pid = g_dir_read_name(processes));) {
        g_autofree char *path = g_build_filename("/proc", pid, "stat", NULL);
        g_autofree char *text = NULL;

        if (!g_ascii_isdigit(*pid) || g_ascii_strtoll(pid, NULL, 10) == getpid() ||
            !g_file_get_contents(path, &text, NULL, NULL) || !strrchr(text, ')'))
            continue;

        const char *state = strrchr(text, ')') + strlen(") "); /* and then the parent */

        if (g_ascii_strtoll(state + 1, NULL, 10) != getppid())
            continue;
        if (*state != 'Z')
            return SIBLING_RUNS;
        found = SIBLINGS_ENDED;
    }
    return found;
}

bool sweep_after_task(GError **error)
{
    struct taut_place own;

    /* With --tau, the step is the plugin's. */
    if (!g_getenv(TAUT_ENV_OUTER_STEP) || !taut_place_find(&own, environ))
        return true;

    const struct node_place place = {own.dir, own.live, own.part};
    enum siblings siblings = find_siblings();

    /* A cancelled step's signals may kill an epilog, so each one saves what is still there. */
    if (siblings == SIBLING_RUNS || (siblings == SIBLINGS_ENDED && access(own.live, F_OK) != 0))
        return true;
    if (!save(&place, NULL, error))
        return false;
    if (siblings == NO_SIBLING) {
        alarm(EPILOG_PACK_S);
        node_pack(&place, NULL);
    }
    return true;
}

static bool steps_are_packed(const char *dir)
{
    g_autoptr(GPtrArray) files = blocks_list_files(dir, NULL);

    for (guint i = 0; files && i < files->len; i++)
        if (strchr(files->pdata[i], TAUT_PART_SEPARATOR) &&
            g_str_has_suffix(files->pdata[i], TAUT_RAW_SUFFIX))
            return false;
    return true;
}

static void run_sweep_step(const char *dir, const char *key)
{
    g_autofree char *job = g_strconcat("--jobid=", phase_getenv("SLURM_JOB_ID"), NULL);
    g_autofree char *nodes = g_strconcat("--nodes=", phase_getenv("SLURM_JOB_NUM_NODES"), NULL);
    g_autofree char *taut = installation_path("bin/taut");

    g_strfreev(slurm_ask((const char *[]){"timeout", STEP_PATIENCE_SECONDS, "srun", job, nodes,
                                          SLURM_SIDE_STEP, "--job-name=taut-sweep", taut, "hook",
                                          "collect", STEP_PATIENCE_SECONDS, dir, key, NULL},
                         NULL));
}

bool sweep_other_nodes(const char *dir, const char *key, bool may_be_late)
{
    gint64 until = g_get_monotonic_time() + LATE_EPILOG_S * G_USEC_PER_SEC;

    while (may_be_late && !steps_are_packed(dir) && g_get_monotonic_time() < until)
        g_usleep(POLL_US);
    if (!steps_are_packed(dir) && g_getenv("SLURM_JOB_NUM_NODES"))
        run_sweep_step(dir, key);
    return steps_are_packed(dir);
}
