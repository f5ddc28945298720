#include "tools/step/conclude.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/record/trouble.h"
#include "spank/protocol.h"
#include "tools/experiment/plan.h"
#include "tools/finish/finishing.h"
#include "tools/step/owner.h"
#include "tools/step/phases.h"
#include "tools/step/results.h"
#include "tools/tree.h"

enum { NODE_WAIT_S = 10, NODE_POLL_US = 20000, JOB_END_MARGIN_S = 2 };

static guint count_node_files(const char *dir, const char *suffix)
{
    g_autofree char *record = g_build_filename(dir, "record", NULL);

    return tree_count(record, suffix);
}

static bool nodes_can_pack(const char *dir)
{
    g_autofree char *record = g_build_filename(dir, "record", NULL);

    return access(record, W_OK) == 0 && count_node_files(dir, TAUT_TROUBLE_SUFFIX) == 0;
}

/*
 * A node has a raw file from its opening clock probe until it is done, which after a normal end it
 * already is. A dead node never will be, so most of the time is kept for finishing.
 */
static void await_nodes(const char *dir, gint64 deadline)
{
    gint64 now = g_get_monotonic_time();
    gint64 until = now + MIN((deadline - now) / 3, NODE_WAIT_S * G_USEC_PER_SEC);

    while (count_node_files(dir, TAUT_RAW_SUFFIX) > 0 && nodes_can_pack(dir) &&
           g_get_monotonic_time() < until)
        g_usleep(NODE_POLL_US);
}

/* Most batch scripts only run srun, whose steps have results of their own. */
static bool is_idle_batch(const char *dir)
{
    g_autoptr(Plan) plan = plan_read(dir, NULL);

    return plan && g_str_has_suffix(plan->step, STEP_BATCH) && !plan->linked_program &&
           !finish_has_processes(dir);
}

/* If no step has results either, the user would be left with nothing and no word why. */
static void explain_idle_batch(const char *dir)
{
    g_autofree char *parent = g_path_get_dirname(dir);
    g_autofree char *prefix = g_path_get_basename(dir);
    g_autoptr(GDir) listing = g_dir_open(parent, 0, NULL);
    const char *name;

    prefix[strcspn(prefix, ".")] = '\0';
    while (listing && (name = g_dir_read_name(listing)))
        if (g_str_has_prefix(name, prefix) && name[strlen(prefix)] == '.')
            return;
    fprintf(stderr,
            "taut: this job has no results in %s: its script ran no MPI program. To measure "
            "another kind, start it with srun\n",
            parent);
}

static bool conclude(const char *dir, bool is_owner, gint64 deadline, GError **error)
{
    struct finishing how = {.budgeted = true, .deadline = deadline, .if_changed = !is_owner};

    for (;; how.if_changed = true) {
        int marker = step_mark_unfinished(dir, error);

        if (marker < 0)
            return false;
        if (!step_claim_finishing(marker, is_owner)) {
            close(marker);
            return true;
        }
        await_nodes(dir, deadline);

        guint packed = count_node_files(dir, TAUT_PACKED_SUFFIX);
        bool is_idle = is_idle_batch(dir);
        bool succeeded = is_idle || finish_results(dir, &how, error);

        step_mark_finished(dir, marker);
        if (is_idle)
            results_discard(dir);
        if (is_idle && is_owner)
            explain_idle_batch(dir);
        /*
         * A rescuer that came before the mark was removed has left its node's file to us. On NFS,
         * its packing may also have failed our reading of the raw file.
         */
        if (is_idle || count_node_files(dir, TAUT_PACKED_SUFFIX) == packed)
            return succeeded;
        g_clear_error(error);
    }
}

bool conclude_as_owner(const char *dir, gint64 job_end, gint64 deadline, GError **error)
{
    gint64 seconds_left = job_end - g_get_real_time() / G_USEC_PER_SEC;

    /* An end that has passed was put off, or has already stopped the job. */
    if (seconds_left > 0)
        deadline = MIN(deadline, g_get_monotonic_time() +
                                     MAX(seconds_left - JOB_END_MARGIN_S, 0) * G_USEC_PER_SEC);
    return conclude(dir, true, deadline, error);
}

bool conclude_as_rescuer(const char *dir, gint64 deadline, GError **error)
{
    return conclude(dir, false, deadline, error);
}

bool phase_final(gint64 deadline, GError **error)
{
    return conclude_as_owner(phase_getenv(STEP_ENV_DIR),
                             g_ascii_strtoll(phase_getenv(STEP_ENV_JOB_END), NULL, 10), deadline,
                             error);
}
