#include "tools/step/sweep.h"

#include <string.h>
#include <unistd.h>

#include "runtime/record/mapping.h"
#include "runtime/record/node_file.h"
#include "spank/protocol.h"
#include "tools/installation.h"
#include "tools/pack/node.h"
#include "tools/read/blocks.h"
#include "tools/slurm.h"
#include "tools/step/phases.h"
#include "tools/step/probe.h"
#include "tools/tree.h"

#define LIVE_PARENT "/dev/shm"
#define STEP_PATIENCE_SECONDS "60"

enum { LATE_KEEPER_S = 5, POLL_US = 20000 };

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

bool sweep_steps_run(const char *key)
{
    g_autofree char *of_steps = g_strdup_printf("%s%c", key, TAUT_PART_SEPARATOR);

    return sweep_must_wait(of_steps);
}

/* A node on which nothing was recorded gets no file. */
static bool save(const struct node_place *place, const struct taut_clock_sample *probes,
                 guint probe_count, const struct taut_task_end *end, GError **error)
{
    if (!node_has_raw_file(place) && access(place->live, F_OK) != 0)
        return true;
    for (guint i = 0; i < probe_count; i++)
        if (probes[i].reference_ns)
            node_note_clock(place, &probes[i], NULL);

    bool is_saved = node_save(place, end, end != NULL, error);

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

bool sweep_steps(const char *dir, const char *key, const struct taut_clock_sample *probes,
                 guint probe_count, GError **error)
{
    g_autofree char *live = sweep_live_path(key);
    g_autoptr(GHashTable) steps = list_steps(dir, key);
    bool is_saved = true;
    GHashTableIter iterator;
    gpointer step;

    g_hash_table_iter_init(&iterator, steps);
    while (g_hash_table_iter_next(&iterator, &step, NULL)) {
        g_autofree char *own = g_strdup_printf("%s%c%s", live, TAUT_PART_SEPARATOR, (char *)step);
        const struct node_place place = {dir, own, step};

        is_saved &= save(&place, probes, probe_count, NULL, is_saved ? error : NULL);
        node_pack(&place, NULL);
    }
    return is_saved;
}

bool sweep_node(const char *dir, const char *key, const struct taut_task_end *end, GError **error)
{
    g_autofree char *live = sweep_live_path(key);
    struct taut_clock_sample probe = probe_clock("127.0.0.1", phase_getenv(STEP_ENV_CLOCK));
    bool is_saved = save(&(struct node_place){dir, live, NULL}, &probe, 1, end, error);

    return sweep_steps(dir, key, &probe, 1, is_saved ? error : NULL) && is_saved;
}

void sweep_pack(const char *dir, const char *key)
{
    g_autofree char *live = sweep_live_path(key);

    if (node_pack_all(dir, NULL))
        tree_remove(live);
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
    g_autofree char *nodes = slurm_all_nodes(phase_getenv("SLURM_JOB_ID"));
    g_autofree char *taut = installation_path("bin/taut");

    g_strfreev(slurm_ask((const char *[]){"timeout", STEP_PATIENCE_SECONDS, "srun", job, nodes,
                                          SLURM_SIDE_STEP, "--job-name=taut-sweep", taut, "hook",
                                          "collect", STEP_PATIENCE_SECONDS, dir, key, NULL},
                         NULL));
}

bool sweep_other_nodes(const char *dir, const char *key, bool may_be_late)
{
    gint64 until = g_get_monotonic_time() + LATE_KEEPER_S * G_USEC_PER_SEC;

    while (may_be_late && !steps_are_packed(dir) && g_get_monotonic_time() < until)
        g_usleep(POLL_US);
    if (!steps_are_packed(dir) && g_getenv("SLURM_JOB_ID"))
        run_sweep_step(dir, key);
    return steps_are_packed(dir);
}
