/* `taut status`: a look into a job that is running. */
#include <stdlib.h>
#include <string.h>

#include "runtime/record/environment.h"
#include "tools/commands/command.h"
#include "tools/report/summary.h"
#include "tools/step/running.h"

static gboolean is_node_side;

static bool peek_directory(const char *typed, GHashTable *dirs, GError **error)
{
    g_autofree char *dir = realpath(typed, NULL);
    g_autoptr(Plan) plan = plan_read(typed, error);

    if (!plan)
        return false;
    if (!*plan->step)
        return running_peek_here(TAUT_ENV_DIR, (const char *[]){dir, NULL}, dirs, error);

    g_autofree char *job = g_strndup(plan->step, strcspn(plan->step, "."));

    return running_peek_job(job, dirs, error);
}

static bool is_wanted(const char *target, const struct summary *summary)
{
    g_autofree char *typed = realpath(target, NULL);
    g_autofree char *dir = realpath(summary->run->dir, NULL);

    /* A batch script that only runs srun has no ranks of its own. */
    if (summary->run->processes->len == 0)
        return false;
    if (g_file_test(target, G_FILE_TEST_IS_DIR))
        return g_strcmp0(typed, dir) == 0;
    return !strchr(target, '.') || (summary->plan && strcmp(summary->plan->step, target) == 0);
}

static bool show(const char *target, GList *dirs, GError **error)
{
    guint shown = 0;

    for (; dirs; dirs = dirs->next) {
        g_autoptr(Summary) summary = summary_open(dirs->data, error);

        if (!summary)
            return false;
        if (!is_wanted(target, summary))
            continue;

        g_autofree char *text = summary_status(summary);

        printf("%s%s", shown++ ? "\n" : "", text);
    }
    return shown || fail(error, "nothing of yours is being measured in %s just now", target);
}

static int run(char **arguments, GError **error)
{
    const char *target = arguments[0];
    g_autoptr(GHashTable) dirs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_auto(GStrv) jobs = g_strsplit_set(target, ",.", -1);
    bool peeked;

    if (is_node_side)
        peeked = running_peek_here("SLURM_JOB_ID", (const char *const *)jobs, dirs, error);
    else if (g_file_test(target, G_FILE_TEST_IS_DIR))
        peeked = peek_directory(target, dirs, error);
    else if (g_regex_match_simple("^\\d+([_+]\\d+)?(\\.(\\d+|batch))?$", target, 0, 0))
        peeked = running_peek_job(jobs[0], dirs, error);
    else
        peeked = fail(error, "'%s' is neither a job's number nor a results directory", target);

    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(dirs), (GCompareFunc)strverscmp);

    for (GList *dir = sorted; dir && is_node_side; dir = dir->next) {
        g_autofree char *line = g_strescape(dir->data, NULL);

        puts(line);
    }
    return !(peeked && (is_node_side || show(target, sorted, error)));
}

const struct command command_status = {
    .name = "status",
    .arguments = "JOB[.STEP] | DIR",
    .summary = "Show a running job's open calls, who waits for whom, and its profile so far",
    .details = "Examples:\n"
               "  taut status 4711\n"
               "  taut status tau-4711.0\n",
    .options =
        (const GOptionEntry[]){
            {"here", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &is_node_side, NULL, NULL},
            {0},
        },
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
