#include "tools/finish/finishing.h"

#include <glib/gstdio.h>
#include <string.h>

#include "tools/experiment/site.h"
#include "tools/finish/progress.h"
#include "tools/pack/reserve.h"
#include "tools/read/blocks.h"
#include "tools/read/sites.h"
#include "tools/report/html/page.h"

/* The node files that were last finished; then this line, if nothing was left undone. */
#define INPUTS_NAME "inputs"
#define WHOLE_LINE "whole\n"

enum {
    LEAST_BUDGET_US = 20 * G_USEC_PER_SEC,
    BUDGET_PERCENT = 2,
    LONG_TRACE_EVENTS = 1000 * 1000,
};

char *finish_describe_inputs(const char *dir, GError **error)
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

static bool was_finished_as(const char *dir, const char *inputs, const char *last_line)
{
    g_autofree char *path = g_build_filename(dir, "record", INPUTS_NAME, NULL);
    g_autofree char *wanted = g_strconcat(inputs, last_line, NULL);
    g_autofree char *earlier = NULL;

    return g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
           g_file_get_contents(path, &earlier, NULL, NULL) && strcmp(earlier, wanted) == 0;
}

static bool was_finished(const char *dir, const char *inputs)
{
    return was_finished_as(dir, inputs, "") || was_finished_as(dir, inputs, WHOLE_LINE);
}

static bool mark_finished(const char *dir, const char *inputs, const char *last_line,
                          GError **error)
{
    g_autofree char *record = g_build_filename(dir, "record", NULL);
    g_autofree char *text = g_strconcat(inputs, last_line, NULL);

    return output_text(record, INPUTS_NAME, text, error);
}

static void unmark_finished(const char *dir)
{
    g_autofree char *path = g_build_filename(dir, "record", INPUTS_NAME, NULL);

    g_unlink(path);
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

static bool convert(struct summary *summary, const struct experiment *experiment,
                    const struct finishing *how, gint64 began, GError **error)
{
    struct run *run = summary->run;
    struct progress progress = {.deadline = deadline_of(how, experiment, run, began)};
    struct export_options options = export_options_of(experiment);

    options.crew = how->crew;
    options.deadline = progress.deadline;

    bool is_done = progress_may_begin(&progress, run->event_count, error) &&
                   summary_replay(summary, experiment->formats, run->dir, &options,
                                  progress_follow(&progress), error);

    progress_end(&progress);
    return is_done;
}

/* Read now, and not at the launch: the plan is the user's to change. */
static bool site_submits(void)
{
    g_auto(SiteFinishing) site;

    return site_read_finishing(&site, NULL) && site.submit;
}

/* Where locks do not work, every node's rescue may get here at once. */
static bool submit_unasked(struct submission *submission, const struct run *run,
                           const struct experiment *experiment, GError **error)
{
    if (!submission->is_first && !submission->job)
        return fail(error, "that was tried before");
    return submission_is_queued(submission) ||
           submission_send(submission, run, experiment, NULL, error);
}

static const char *name_the_rest(const struct summary *summary)
{
    if (summary->files)
        return "the critical path";
    return summary->run->event_count ? "the timeline" : "the profile's conversion";
}

/*
 * Notes who is to read the trace. False, with an error, if the user has not got what was asked for.
 * The claim that it may put in `claim` is to be held until the summary is published.
 */
static bool hand_over(const struct summary *summary, const struct experiment *experiment,
                      const struct finishing *how, struct submission **claim, GError **error)
{
    struct run *run = summary->run;
    const char *rest = name_the_rest(summary);
    g_autofree char *dir = g_shell_quote(run->dir);
    g_autoptr(GError) refusal = NULL;
    bool is_submitted = false;

    if (how->submission)
        is_submitted = submission_send(how->submission, run, experiment, how->options, &refusal);
    else if (experiment->finish_job && site_submits() &&
             (*claim = submission_claim(run->dir, &refusal)))
        is_submitted = submit_unasked(*claim, run, experiment, &refusal);

    if (is_submitted) {
        run_note(run,
                 "Slurm job %s is doing the rest: %s%s. If it "
                 "leaves this summary as it is, see " SUBMISSION_LOG " and run: taut finish %s",
                 (how->submission ? how->submission : *claim)->job, rest,
                 run->event_count && !summary->files ? ", and what the trace shows" : "", dir);
        return true;
    }
    if (how->budgeted)
        run_note(run, "%s did not fit in the time allowed; run: taut finish %s", rest, dir);
    else if (!how->submission)
        run_note(
            run,
            "%s takes longer than this site allows on a login node; run: taut finish --submit %s",
            rest, dir);
    if (refusal)
        run_note(run, "no job could be submitted for %s: %s", rest, refusal->message);
    return how->budgeted ||
           fail(error, "the summary is written, but %s waits for `taut finish%s %s`%s%s", rest,
                how->submission ? "" : " --submit", dir, refusal ? ": " : "",
                refusal ? refusal->message : "");
}

static bool advise(const char *dir, GError **error)
{
    g_autofree char *quoted = g_shell_quote(dir);

    g_prefix_error(error, "the results wait for `taut finish %s`: ", quoted);
    return false;
}

/* What the profiles give, which stands if the rest is killed. */
static bool publish_first(struct summary *summary, GError **error)
{
    unmark_finished(summary->run->dir);
    if (!publish_summary(summary, error))
        return false;
    summary_illustrate(summary);
    if (summary->run->event_count > LONG_TRACE_EVENTS)
        page_write(summary, summary->run->dir, PAGE_NAME, NULL);
    return true;
}

static void print_brief(const struct summary *summary)
{
    g_autofree char *brief = summary_brief(summary);

    fputs(brief, stderr);
}

/* The summary stands without the timeline, and says why there is none. */
static void publish_without_timeline(const struct summary *summary)
{
    publish_summary(summary, NULL);
    page_write(summary, summary->run->dir, PAGE_NAME, NULL);
}

static bool finish_summary(struct summary *summary, const char *inputs, const struct finishing *how,
                           gint64 began, GError **error)
{
    struct run *run = summary->run;
    g_autoptr(Experiment) fallback = summary->plan ? NULL : experiment_new();
    const struct experiment *experiment = summary->plan ? summary->plan->experiment : fallback;
    bool has_trace = run->event_count > 0 || (summary->plan && *experiment->formats);
    bool is_whole = !how->submission, is_content = true;
    g_autoptr(GError) trouble = NULL, discontent = NULL;
    g_autoptr(Submission) claim = NULL;

    if (is_whole && has_trace)
        is_whole = convert(summary, experiment, how, began, &trouble);
    /* Another process has got to the end meanwhile, and may have cleared our files away. */
    if (trouble && was_finished_as(run->dir, inputs, WHOLE_LINE))
        return true;
    if (trouble && !g_error_matches(trouble, TAUT_ERROR, TAUT_ERROR_OUT_OF_TIME)) {
        print_brief(summary);
        run_note(run, "there is no timeline: %s", trouble->message);
        publish_without_timeline(summary);
        g_propagate_error(error, g_steal_pointer(&trouble));
        return advise(run->dir, error);
    }
    if (!is_whole)
        is_content = hand_over(summary, experiment, how, &claim, &discontent);
    print_brief(summary);
    if (((has_trace || how->submission || how->crew) && !publish_summary(summary, error)) ||
        !page_write(summary, run->dir, PAGE_NAME, error))
        return advise(run->dir, error);
    if (!mark_finished(run->dir, inputs, is_whole ? WHOLE_LINE : "", error))
        return false;
    if (!is_content)
        g_propagate_error(error, g_steal_pointer(&discontent));
    return is_content;
}

bool finish_results(const char *dir, const struct finishing *how, GError **error)
{
    gint64 began = g_get_monotonic_time();
    g_autofree char *inputs = finish_describe_inputs(dir, error);

    reserve_remove(dir);
    if (!inputs || (how->if_changed && was_finished(dir, inputs)))
        return inputs;

    g_autoptr(Summary) summary = summary_open(dir, error);

    if (!summary)
        return false;
    if (!sites_store(summary->run->sites, error) || (!how->crew && !publish_first(summary, error)))
        return advise(dir, error);
    if (how->crew)
        summary_illustrate(summary);
    return finish_summary(summary, inputs, how, began, error);
}

bool finish_is_whole(const char *dir)
{
    g_autofree char *inputs = finish_describe_inputs(dir, NULL);

    return inputs && was_finished_as(dir, inputs, WHOLE_LINE);
}

void finish_note_lost_job(const char *dir, const char *job, const char *ending)
{
    g_autoptr(Summary) summary = summary_open(dir, NULL);
    g_autofree char *quoted = g_shell_quote(dir);
    g_autofree char *note =
        g_strdup_printf("Slurm job %s %s before it had done the rest; see " SUBMISSION_LOG
                        ". Nothing is lost; run: taut finish --submit %s",
                        job, ending, quoted);

    fprintf(stderr, "taut: %s\n", note);
    if (!summary)
        return;
    run_note(summary->run, "%s", note);
    summary_illustrate(summary);
    if (!finish_is_whole(dir))
        publish_without_timeline(summary);
}

bool finish_has_processes(const char *dir)
{
    g_autoptr(Run) run = run_open(dir, NULL);

    return !run || run->processes->len > 0;
}
