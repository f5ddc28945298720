#include "tools/commands/finishing.h"

#include <glib/gstdio.h>
#include <string.h>

#include "tools/commands/progress.h"
#include "tools/pack/reserve.h"
#include "tools/read/blocks.h"
#include "tools/read/sites.h"
#include "tools/report/html/page.h"

#define INPUTS_NAME "inputs"

enum {
    LEAST_BUDGET_US = 20 * G_USEC_PER_SEC,
    BUDGET_PERCENT = 2,
    FASTEST_CALLS_PER_US = 40, /* beyond any machine; a trace too long even so is not begun */
    LONG_TRACE_EVENTS = 1000 * 1000,
};

/* The node files' names and sizes. */
static char *describe_inputs(const char *dir, GError **error)
{
    g_autoptr(GPtrArray) names = blocks_list_files(dir, error);

    if (!names)
        return NULL;

    GString *text = g_string_new(NULL);

    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(dir, "record", names->pdata[i], NULL);
        GStatBuf status;

        if (g_stat(path, &status) == 0)
            g_string_append_printf(text, "%jd %s\n", (intmax_t)status.st_size,
                                   (const char *)names->pdata[i]);
    }
    return g_string_free(text, FALSE);
}

static bool was_finished(const char *record, const char *inputs)
{
    g_autofree char *path = g_build_filename(record, INPUTS_NAME, NULL);
    g_autofree char *earlier = NULL;

    return g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
           g_file_get_contents(path, &earlier, NULL, NULL) && strcmp(earlier, inputs) == 0;
}

static bool publish_summary(const struct summary *summary, GError **error)
{
    g_autofree char *text = summary_text(summary, SUMMARY_ROWS);
    g_autofree char *json = summary_json(summary);

    return output_text(summary->run->dir, "summary.txt", text, error) &&
           output_text(summary->run->dir, "summary.json", json, error);
}

static gint64 deadline_of(const struct finishing *how, const struct experiment *experiment,
                          const struct run *run, gint64 began)
{
    guint64 automatic = MAX(LEAST_BUDGET_US, run->elapsed / 1000 * BUDGET_PERCENT / 100);
    guint64 budget = experiment->finish_time ? experiment->finish_time / 1000
                                             : MIN(automatic, experiment->finish_limit / 1000);
    gint64 deadline = began + (gint64)budget;

    if (!how->budgeted)
        return how->deadline;
    return how->deadline ? MIN(how->deadline, deadline) : deadline;
}

static bool convert(struct summary *summary, const struct experiment *experiment, gint64 deadline,
                    GError **error)
{
    struct run *run = summary->run;
    struct progress progress = {.deadline = deadline};
    struct replay replay = progress_follow(&progress);
    struct export_options options = export_options_of(experiment);
    bool is_done = false;

    if (deadline &&
        g_get_monotonic_time() + (gint64)(run->event_count / FASTEST_CALLS_PER_US) >= deadline)
        g_set_error_literal(error, TAUT_ERROR, TAUT_ERROR_OUT_OF_TIME, "out of time");
    else
        is_done = summary_replay(summary, experiment->formats, run->dir, &options, replay, error);
    progress_end(&progress);
    return is_done;
}

/* Running out of time is no failure, but a remark in the summary. */
static bool add_timeline(struct summary *summary, const struct finishing *how, gint64 began,
                         GError **error)
{
    g_autoptr(Experiment) fallback = summary->plan ? NULL : experiment_new();
    const struct experiment *experiment = summary->plan ? summary->plan->experiment : fallback;
    g_autofree char *dir = g_shell_quote(summary->run->dir);
    g_autoptr(GError) trouble = NULL;

    if (convert(summary, experiment, deadline_of(how, experiment, summary->run, began), &trouble))
        return true;
    if (g_error_matches(trouble, TAUT_ERROR, TAUT_ERROR_OUT_OF_TIME)) {
        run_note(summary->run, "the timeline did not fit in the time allowed; run: taut finish %s",
                 dir);
        return true;
    }
    g_propagate_error(error, g_steal_pointer(&trouble));
    return false;
}

static bool advise(const char *dir, GError **error)
{
    g_autofree char *quoted = g_shell_quote(dir);

    g_prefix_error(error, "the results wait for `taut finish %s`: ", quoted);
    return false;
}

bool finish_results(const char *dir, const struct finishing *how, GError **error)
{
    gint64 began = g_get_monotonic_time();
    g_autofree char *record = g_build_filename(dir, "record", NULL);
    g_autofree char *inputs = describe_inputs(dir, error);

    reserve_remove(dir);
    if (!inputs || (how->if_changed && was_finished(record, inputs)))
        return inputs;

    g_autoptr(Summary) summary = summary_open(dir, error);

    if (!summary)
        return false;
    if (!sites_store(summary->run->sites, error) || !publish_summary(summary, error))
        return advise(dir, error);

    g_autoptr(GError) trouble = NULL;
    bool has_trace =
        summary->run->event_count > 0 || (summary->plan && *summary->plan->experiment->formats);

    summary_illustrate(summary);
    /* The epilog may be killed during a long replay, and then leaves a page without the trace. */
    if (summary->run->event_count > LONG_TRACE_EVENTS)
        page_write(summary, dir, PAGE_NAME, NULL);
    if (has_trace)
        add_timeline(summary, how, began, &trouble);

    g_autofree char *brief = summary_brief(summary);

    fputs(brief, stderr);
    /* The summary stands without the timeline, and says why there is none. */
    if (trouble) {
        run_note(summary->run, "there is no timeline: %s", trouble->message);
        publish_summary(summary, NULL);
        page_write(summary, dir, PAGE_NAME, NULL);
        g_propagate_error(error, g_steal_pointer(&trouble));
        return advise(dir, error);
    }
    if ((has_trace && !publish_summary(summary, error)) ||
        !page_write(summary, dir, PAGE_NAME, error))
        return advise(dir, error);
    return output_text(record, INPUTS_NAME, inputs, error);
}

bool finish_has_processes(const char *dir)
{
    g_autoptr(Run) run = run_open(dir, NULL);

    return !run || run->processes->len > 0;
}
