#include "tools/doctor/trial.h"

#include <sys/stat.h>

#include "tools/doctor/attempt.h"
#include "tools/read/rows.h"
#include "tools/tree.h"

Trial trial_run(const struct examination *exam, const char *spec, const char *argument)
{
    Trial trial = {0};

    trial.dir = g_dir_make_tmp("taut-doctor-XXXXXX", &trial.error);
    if (!trial.dir)
        return trial;

    g_autofree char *taut = g_build_filename(exam->prefix, "bin/taut", NULL);
    g_autofree char *program = g_build_filename(exam->prefix, TRIAL_PROGRAM, NULL);
    g_auto(Attempt) attempt = attempt_run(
        NULL,
        (const char *[]){taut, "run", "-e", spec, "-o", trial.dir, "--", program, argument, NULL},
        exam->request->timeout_s);

    if (attempt.succeeded)
        trial.summary = summary_open(trial.dir, NULL);
    if (!trial.summary)
        fail(&trial.error, "%s", attempt.complaint);
    return trial;
}

void trial_clear(Trial *trial)
{
    if (trial->summary)
        summary_free(trial->summary);
    if (trial->dir)
        tree_remove(trial->dir);
    g_free(trial->dir);
    g_clear_error(&trial->error);
}

guint64 trial_calls(const struct run *run, const char *region)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    guint64 calls = 0;

    for (guint i = 0; i < run->threads->len; i++) {
        rows_read(run, run->threads->pdata[i], rows);
        for (guint k = 0; k < rows->len; k++) {
            const struct row *row = &g_array_index(rows, struct row, k);

            if (g_str_equal(run_region(run, row->region)->name, region))
                calls += row->calls;
        }
    }
    return calls;
}

char *trial_remarks(const struct summary *summary, const char *pattern, const char *otherwise)
{
    const GPtrArray *lists[] = {summary->coverage->remarks, summary->run->notes};
    GString *text = g_string_new(NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        for (guint k = 0; k < lists[i]->len; k++)
            if (g_regex_match_simple(pattern, lists[i]->pdata[k], 0, 0))
                g_string_append_printf(text, "%s%s", text->len ? "; " : "",
                                       (const char *)lists[i]->pdata[k]);
    if (!text->len)
        g_string_assign(text, otherwise);
    return g_string_free(text, FALSE);
}

bool trial_verify(const struct summary *summary, guint programs, GError **error)
{
    static const char *const files[] = {"summary.txt", "summary.json", "report.html",
                                        "trace.pftrace"};
    g_autofree char *remarks = trial_remarks(summary, "", "they give no cause");
    guint64 calls = trial_calls(summary->run, TRIAL_REGION);

    if (!summary->coverage->is_complete)
        return fail(error, "the results are partial: %s", remarks);
    if (calls != programs * TRIAL_VISITS)
        return fail(error, "the results hold %" G_GUINT64_FORMAT " of %u calls: %s", calls,
                    programs * TRIAL_VISITS, remarks);
    if (summary->run->event_count < calls)
        return fail(error, "the trace lacks calls: %s", remarks);
    for (gsize i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(summary->run->dir, files[i], NULL);
        struct stat status;

        if (stat(path, &status) != 0 || status.st_size == 0)
            return fail(error, "the results lack %s", files[i]);
    }
    return true;
}
