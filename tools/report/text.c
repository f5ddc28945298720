/* The summary for a terminal. */
#include <string.h>

#include "tools/read/sites.h"
#include "tools/report/summary.h"
#include "tools/units.h"

enum { LEAST_NAME_WIDTH = 16, COMMAND_WIDTH = 160, BRIEF_REMARKS = 3 };

static const char *plural(guint64 count)
{
    return count == 1 ? "" : "s";
}

static void append_size(GString *text, const struct summary *summary)
{
    guint ranks = summary->coverage->ranks;
    guint nodes = MAX(summary->run->nodes->len, summary->plan ? summary->plan->nodes : 0);

    g_string_append_printf(text, "%s rank%s on %u node%s, %s, %s", units_count(ranks).text,
                           plural(ranks), nodes, plural(nodes),
                           units_time(summary->run->elapsed).text,
                           summary->coverage->is_complete ? "complete" : "partial");
}

static void append_heading(GString *text, const struct summary *summary)
{
    const struct plan *plan = summary->plan;

    g_string_append(text, "Taut summary");
    if (plan) {
        g_autofree char *command = run_clean_text(plan->command, COMMAND_WIDTH);
        g_autofree char *name = run_clean_text(plan->experiment->name, COMMAND_WIDTH);

        g_string_append_printf(text, "%s%s (template %s)\n  %s%s", *plan->step ? " of step " : "",
                               plan->step, name, command,
                               strlen(plan->command) > COMMAND_WIDTH ? "..." : "");
    }
    g_string_append(text, "\n  ");
    append_size(text, summary);
    g_string_append_c(text, '\n');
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

static void append_efficiency(GString *text, const struct efficiency *efficiency)
{
    if (!efficiency->is_known)
        return;
    g_string_append_printf(
        text,
        "\nEfficiency, over the %s from MPI_Init to MPI_Finalize\n"
        "  parallel         %5.1f%%   a rank works outside MPI for %s on average\n"
        "    load balance   %5.1f%%   the busiest, rank %u, works for %s\n"
        "    communication  %5.1f%%   even that rank is not working for %s\n",
        units_time(efficiency->span).text, 100 * efficiency->parallel,
        units_time(efficiency->mean_useful).text, 100 * efficiency->load_balance,
        efficiency->busiest_rank, units_time(efficiency->max_useful).text,
        100 * efficiency->communication,
        units_time(efficiency->span - efficiency->max_useful).text);
}

static void append_spreads(GString *text, const struct run *run, const GArray *spreads, guint rows,
                           bool by_site)
{
    const struct spread *all = (const struct spread *)spreads->data;
    guint shown = MIN(spreads->len, rows);
    int width = LEAST_NAME_WIDTH;

    if (shown == 0)
        return;
    for (guint i = 0; i < shown; i++)
        width = MAX(width, (int)strlen(run_region(run, all[i].region)->name));
    g_string_append_printf(text, "\nTime of a rank, by %s\n  %-*s %13s %9s %9s %9s %7s",
                           by_site ? "call site" : "region", width, "region", "calls", "mean",
                           "min", "max", "at rank");
    g_string_append(text, by_site ? "  called from\n" : "      sent  received\n");
    for (const struct spread *row = all; row < all + shown; row++) {
        g_string_append_printf(
            text, "  %-*s %13s %9s %9s %9s %7u", width, run_region(run, row->region)->name,
            row->region == REGION_APPLICATION ? "" : units_count(row->calls).text,
            units_time(row->mean).text, units_time(row->min).text, units_time(row->max).text,
            row->max_rank);
        if (by_site) {
            g_autofree char *site = sites_describe(run->sites, row->site);

            g_string_append_printf(text, "  %s", site);
        } else if (row->sent || row->received) {
            g_string_append_printf(text, " %9s %9s", units_bytes(row->sent).text,
                                   units_bytes(row->received).text);
        }
        g_string_append_c(text, '\n');
    }
    if (shown < spreads->len)
        g_string_append_printf(text, "  and %u more, which `taut report --all` lists\n",
                               spreads->len - shown);
}

static void append_trace(GString *text, const struct summary *summary)
{
    const struct replay_totals *trace = &summary->trace;

    if (!summary->files)
        return;
    g_string_append_printf(text, "\nTrace\n  %s calls; %s of %s messages paired\n",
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

        g_string_append_printf(text, "  %s opens in %s\n", file->exporter->file,
                               file->exporter->viewer);
        if (file->remark)
            g_string_append_printf(text, "    %s\n", file->remark);
    }
}

char *summary_text(const struct summary *summary, guint rows)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GString) tables = g_string_new(NULL);

    /* Naming the call sites may add a remark, so the tables are made first. */
    append_efficiency(tables, &summary->profile->efficiency);
    append_spreads(tables, summary->run, summary->profile->regions, rows, false);
    append_spreads(tables, summary->run, summary->profile->sites, rows, true);
    append_trace(tables, summary);
    append_heading(text, summary);
    append_remarks(text, summary, "  ! ", G_MAXUINT);
    g_string_append(text, tables->str);
    return g_string_free(text, FALSE);
}

char *summary_brief(const struct summary *summary)
{
    const struct efficiency *efficiency = &summary->profile->efficiency;
    GString *text = g_string_new("taut: ");

    append_size(text, summary);
    if (efficiency->is_known)
        g_string_append_printf(text,
                               "; parallel efficiency %.0f%% (load balance %.0f%%, communication "
                               "%.0f%%)",
                               100 * efficiency->parallel, 100 * efficiency->load_balance,
                               100 * efficiency->communication);
    g_string_append_c(text, '\n');
    append_remarks(text, summary, "taut: ", BRIEF_REMARKS);
    g_string_append_printf(text, "taut: summary in %s/summary.txt\n", summary->run->dir);
    for (guint i = 0; summary->files && i < summary->files->len; i++) {
        g_autofree char *line = exported_describe(
            &g_array_index(summary->files, struct exported, i), summary->run->dir);

        g_string_append_printf(text, "taut: %s\n", line);
    }
    return g_string_free(text, FALSE);
}
