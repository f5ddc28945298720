/* The summary for a terminal. */
#include <string.h>

#include "tools/report/summary.h"
#include "tools/report/tables.h"
#include "tools/units.h"

enum { COMMAND_WIDTH = 160, BRIEF_REMARKS = 3 };

static void append_size(GString *text, const struct summary *summary, const char *state)
{
    guint ranks = summary->coverage->ranks;
    guint nodes = MAX(summary->run->nodes->len, summary->plan ? summary->plan->nodes : 0);

    g_string_append_printf(text, "%s rank%s on %s node%s, %s, %s", units_count(ranks).text,
                           units_plural(ranks), units_count(nodes).text, units_plural(nodes),
                           units_time(summary->run->elapsed).text, state);
}

static void append_heading(GString *text, const struct summary *summary, const char *title)
{
    const struct plan *plan = summary->plan;

    g_string_append_printf(text, "Taut %s", title);
    if (plan) {
        g_autofree char *command = run_clean_text(plan->command, COMMAND_WIDTH);
        g_autofree char *name = run_clean_text(plan->experiment->name, COMMAND_WIDTH);

        g_string_append_printf(text, "%s%s (template %s)\n  %s%s", *plan->step ? " of step " : "",
                               plan->step, name, command,
                               strlen(plan->command) > COMMAND_WIDTH ? "..." : "");
    }
    g_string_append(text, "\n  ");
}

/* Those about ranks, then the run's own. */
static void append_remarks(GString *text, const struct summary *summary, const char *lead,
                           guint most)
{
    const GPtrArray *lists[] = {summary->coverage->remarks, summary->run->notes};

    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        for (guint k = 0; k < lists[i]->len && most > 0; k++, most--)
            g_string_append_printf(text, "%s%s\n", lead, (const char *)lists[i]->pdata[k]);
}

static void append_standstill(GString *text, const struct standstill *standstill, const char *title,
                              guint rows)
{
    const GPtrArray *groups = standstill->groups->list;

    g_string_append_printf(text, "\n%s\n", title);
    for (guint i = 0; i < MIN(groups->len, rows); i++) {
        const struct rank_group *group = groups->pdata[i];
        g_autofree char *name = rank_group_name(group);

        g_string_append_printf(text, "  %s: %s", name, group->saying);
        if (group->least <= group->most)
            g_string_append_printf(text, ", for %s", units_time(group->least).text);
        if (group->least < group->most &&
            strcmp(units_time(group->least).text, units_time(group->most).text) != 0)
            g_string_append_printf(text, " to %s", units_time(group->most).text);
        g_string_append_c(text, '\n');
    }
    if (groups->len > rows)
        g_string_append_printf(text, "  and %u more groups of ranks\n", groups->len - rows);
    if (standstill->verdict)
        g_string_append_printf(text, "  => %s\n", standstill->verdict);
}

static void append_trace(GString *text, const struct summary *summary)
{
    const struct replay_totals *trace = &summary->trace;

    if (!summary->files || (!summary->waits && !summary->files->len))
        return;
    g_string_append(text, summary->waits ? "\nTrace\n" : "\nFiles\n");
    if (summary->waits)
        g_string_append_printf(text, "  %s calls; %s of %s messages paired\n",
                               units_count(trace->calls).text, units_count(trace->paired).text,
                               units_count(trace->sends).text);
    if (trace->stretched)
        g_string_append_printf(text,
                               "  %s receives seemed to end before their sends, and were stretched "
                               "by up to %s\n",
                               units_count(trace->stretched).text,
                               units_time(trace->longest_stretch).text);
    for (guint i = 0; i < summary->files->len; i++) {
        const struct exported *file = &g_array_index(summary->files, struct exported, i);

        g_string_append_printf(text, "  %s opens in %s\n", file->file, file->exporter->viewer);
        if (file->remark)
            g_string_append_printf(text, "    %s\n", file->remark);
    }
}

char *summary_text(const struct summary *summary, guint rows)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GString) tables = g_string_new(NULL);

    /* Naming the call sites may add a remark, so the tables are made first. */
    if (summary->standstill->has_open_calls && !summary->coverage->is_complete)
        append_standstill(tables, summary->standstill, "Where the ranks were last seen", rows);
    diagnosis_append(tables, summary, rows);
    tables_append(tables, summary->run, summary->profile, rows);
    append_trace(tables, summary);
    append_heading(text, summary, "summary");
    append_size(text, summary, summary_state(summary));
    g_string_append_c(text, '\n');
    append_remarks(text, summary, "  ! ", G_MAXUINT);
    g_string_append(text, tables->str);
    return g_string_free(text, FALSE);
}

char *summary_status(const struct summary *summary)
{
    GString *text = g_string_new(NULL);

    append_heading(text, summary, "status");
    append_size(text, summary, "running");
    g_string_append_printf(text, "\n  results will be in %s\n", summary->run->dir);
    append_standstill(text, summary->standstill, "Where the ranks are", SUMMARY_ROWS);
    tables_append(text, summary->run, summary->profile, SUMMARY_ROWS / 2);
    return g_string_free(text, FALSE);
}

char *summary_brief(const struct summary *summary)
{
    const struct efficiency *efficiency = &summary->profile->efficiency;
    GString *text = g_string_new("taut: ");

    append_size(text, summary, summary_state(summary));
    if (efficiency->is_known)
        g_string_append_printf(text,
                               "; parallel efficiency %.0f%% (load balance %.0f%%, communication "
                               "%.0f%%)",
                               100 * efficiency->parallel, 100 * efficiency->load_balance,
                               100 * efficiency->communication);
    g_string_append_c(text, '\n');
    append_remarks(text, summary, "taut: ", BRIEF_REMARKS);
    if (summary->standstill->verdict && !summary->coverage->is_complete)
        g_string_append_printf(text, "taut: %s\n", summary->standstill->verdict);
    if (summary->findings->len)
        g_string_append_printf(text, "taut: %s\n",
                               g_array_index(summary->findings, struct finding, 0).text);
    g_string_append_printf(text,
                           "taut: summary in %s/summary.txt, and for a browser in report.html\n",
                           summary->run->dir);
    for (guint i = 0; summary->files && i < summary->files->len; i++) {
        g_autofree char *line = exported_describe(
            &g_array_index(summary->files, struct exported, i), summary->run->dir);

        g_string_append_printf(text, "taut: %s\n", line);
    }
    return g_string_free(text, FALSE);
}
