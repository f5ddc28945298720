/* The first screen of the summary: findings, efficiencies, waits and the critical path. */
#include <string.h>

#include "tools/read/sites.h"
#include "tools/report/grid.h"
#include "tools/report/summary.h"
#include "tools/units.h"

enum { LINE_WIDTH = 100, INDENT = 5 };

/* The first line goes on from where the text stands, which must be at the indent. */
static void append_wrapped(GString *text, const char *sentence)
{
    g_auto(GStrv) words = g_strsplit(sentence, " ", -1);
    glong column = INDENT;

    for (char **word = words; *word; word++) {
        glong length = g_utf8_strlen(*word, -1);

        if (word > words && column + 1 + length > LINE_WIDTH) {
            g_string_append_printf(text, "\n%*s", INDENT, "");
            column = INDENT;
        } else if (word > words) {
            g_string_append_c(text, ' ');
            column++;
        }
        g_string_append(text, *word);
        column += length;
    }
    g_string_append_c(text, '\n');
}

static void append_findings(GString *text, const struct summary *summary)
{
    g_string_append(text, "\nFindings\n");
    for (guint i = 0; i < summary->findings->len; i++) {
        const struct finding *finding = &g_array_index(summary->findings, struct finding, i);
        g_autofree char *advice =
            finding->gain ? g_strdup_printf("To gain up to %s: %s", units_time(finding->gain).text,
                                            finding->advice)
                          : g_strdup(finding->advice);
        const char *paragraphs[] = {finding->text, finding->evidence, advice};

        for (gsize k = 0; k < G_N_ELEMENTS(paragraphs); k++) {
            g_string_append_printf(text, k ? "     " : "  %u. ", i + 1);
            append_wrapped(text, paragraphs[k]);
        }
    }
    if (summary->findings->len == 0)
        g_string_append_printf(
            text, "  None: %snothing that Taut looks for costs %d%% of the run and %d ms.\n",
            summary->coverage->is_complete ? "" : "in the work that was recorded, ",
            FINDING_LEAST_PERCENT, FINDING_LEAST_NS / 1000000);
    if (!summary->run->is_imported && summary->run->processes->len)
        g_string_append_printf(text, "  Taut's own overhead is about %s a rank (%.2g%%).\n",
                               units_time(summary->overhead).text,
                               100 * (double)summary->overhead /
                                   (double)MAX(summary->run->elapsed, 1));
}

static void append_factor(GString *text, int depth, const char *name, double value,
                          const char *format, ...) G_GNUC_PRINTF(5, 6);
static void append_factor(GString *text, int depth, const char *name, double value,
                          const char *format, ...)
{
    va_list arguments;

    g_string_append_printf(text, "  %*s%-*s%5.1f%%   ", 2 * depth, "", 21 - 2 * depth, name,
                           100 * value);
    va_start(arguments, format);
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
    g_string_append_c(text, '\n');
}

static void append_ranks(GString *text, const struct efficiency *efficiency, int depth)
{
    gint64 lost = efficiency->span - efficiency->max_useful;
    gint64 moving = (gint64)((1 - efficiency->transfer) * (double)efficiency->span);

    append_factor(text, depth, "parallel", efficiency->parallel,
                  "a rank works outside MPI for %s on average",
                  units_time(efficiency->mean_useful).text);
    append_factor(text, depth + 1, "load balance", efficiency->load_balance,
                  "the busiest, rank %u, works for %s", efficiency->busiest_rank,
                  units_time(efficiency->max_useful).text);
    append_factor(text, depth + 1, "communication", efficiency->communication,
                  "even that rank is not working for %s", units_time(lost).text);
    if (!efficiency->has_ideal)
        return;
    append_factor(text, depth + 2, "serialisation", efficiency->serialisation,
                  "%s of that is waiting for other ranks", units_time(MAX(lost - moving, 0)).text);
    append_factor(text, depth + 2, "transfer", efficiency->transfer,
                  "%s would go if messages took no time", units_time(moving).text);
}

static void append_efficiency(GString *text, const struct efficiency *efficiency)
{
    int depth = efficiency->is_known && efficiency->team.is_known;

    if (efficiency->is_known)
        g_string_append_printf(text, "\nEfficiency, over the %s from MPI_Init to MPI_Finalize\n",
                               units_time(efficiency->span).text);
    else if (efficiency->team.is_known)
        g_string_append(text, "\nEfficiency\n");
    if (depth)
        append_factor(text, 0, "hybrid", efficiency->team.hybrid, "of all threads' time is work");
    if (efficiency->is_known)
        append_ranks(text, efficiency, depth);
    if (!efficiency->team.is_known)
        return;
    append_factor(text, depth, "threads", efficiency->team.threads, "a rank has %.3g threads",
                  efficiency->team.mean_count);
    append_factor(text, depth + 1, "serial", efficiency->team.serial,
                  "one of them works alone for %s", units_time(efficiency->team.mean_serial).text);
    append_factor(text, depth + 1, "regions", efficiency->team.regions,
                  "each is idle inside parallel regions for %s",
                  units_time(efficiency->team.mean_idle).text);
}

static void add_percent(struct grid *grid, bool is_known, const char *mark, double value)
{
    if (is_known)
        grid_add(grid, "%s%.1f%%", mark, 100 * value);
    else
        grid_add(grid, "%s", "");
}

static void append_phases(GString *text, const struct summary *summary, guint rows)
{
    const GArray *phases = summary->profile->phases;
    struct grid *grid = grid_new("<phase\ttime\thybrid\tparallel\tload balance\tcommunication\t"
                                 "serialisation\ttransfer\tthreads\tserial\tregions");
    bool has_estimate = false;

    for (guint i = 0; i < MIN(phases->len, rows); i++) {
        const struct efficiency *phase = &g_array_index(phases, struct efficiency, i);
        const char *mark = phase->team.is_estimate ? "~" : "";

        grid_add(grid, "%s\t%s", run_region(summary->run, phase->phase)->name,
                 units_time(phase->span).text);
        add_percent(grid, phase->is_known && phase->team.is_known, mark, phase->team.hybrid);
        add_percent(grid, phase->is_known, "", phase->parallel);
        add_percent(grid, phase->is_known, "", phase->load_balance);
        add_percent(grid, phase->is_known, "", phase->communication);
        add_percent(grid, phase->has_ideal, "", phase->serialisation);
        add_percent(grid, phase->has_ideal, "", phase->transfer);
        add_percent(grid, phase->team.is_known, mark, phase->team.threads);
        add_percent(grid, phase->team.is_known, mark, phase->team.serial);
        add_percent(grid, phase->team.is_known, mark, phase->team.regions);
        has_estimate |= phase->team.is_known && phase->team.is_estimate;
    }
    grid_append_titled(grid, text, "Efficiency, by phase", phases->len);
    if (has_estimate)
        g_string_append(
            text, "  ~ estimated: one of the phase's parallel regions also runs outside it\n");
}

static void append_waits(GString *text, const struct summary *summary, guint rows)
{
    const struct run *run = summary->run;
    const GPtrArray *charges = summary->waits->charges.list;
    struct grid *grid = grid_new("<state\ttime\t<in\t<for\t<which came late to");

    for (guint i = 0; i < MIN(charges->len, rows); i++) {
        const struct charge *charge = charges->pdata[i];
        const struct charge_key *key = &charge->key;
        g_autofree char *site = sites_describe(run->sites, key->site);
        g_autofree char *cause = sites_describe(run->sites, key->cause_site);
        g_autofree char *ranks = charge_describe_causes(run, charge);
        bool is_same = key->site && key->cause_site == key->site;
        bool has_scope = key->cause_scope && !is_same;

        grid_add(grid, "%s\t%s\t%s%s%s\t%s\t%s%s%s", wait_names[key->state].text,
                 units_time(charge->time).text, run_region(run, key->region)->name,
                 *site ? " at " : "", site, ranks, is_same ? "the same call" : cause,
                 !has_scope ? ""
                 : *cause   ? " in "
                            : "in ",
                 has_scope ? run_region(run, key->cause_scope)->name : "");
    }
    grid_append_titled(grid, text, "Waiting, summed over ranks", charges->len);
}

static void append_shares(GString *text, const struct summary *summary, enum split split,
                          guint rows)
{
    const struct critical_path *path = summary->waits->path;
    const GArray *shares = split == BY_REGION ? path->regions : path->functions;
    struct grid *grid =
        grid_new(split == BY_REGION ? "<region\ton the path\tshare\tabove the mean"
                                    : "<function\ton the path\tshare\tabove the mean");

    for (guint i = 0; i < MIN(shares->len, rows); i++) {
        const struct path_share *share = &g_array_index(shares, struct path_share, i);
        gint64 excess = share->time - share->mean;

        grid_add(grid, "%s\t%s\t%.1f%%\t%s", run_region(summary->run, share->region)->name,
                 units_time(share->time).text,
                 100 * (double)share->time / (double)MAX(path->end - path->start, 1),
                 excess > 0 && share->region != REGION_NOT_TRACED ? units_time(excess).text : "");
    }
    grid_append_titled(grid, text,
                       split == BY_REGION ? "Critical path, by region"
                                          : "Critical path, by function, estimated from samples",
                       shares->len);
}

void diagnosis_append(GString *text, const struct summary *summary, guint rows)
{
    append_findings(text, summary);
    append_efficiency(text, &summary->profile->efficiency);
    if (summary->waits && summary->waits->coverage)
        g_string_append_printf(text,
                               "  Serialisation, transfer, waits and the critical path rest on the "
                               "trace, which covers\n  %s.\n",
                               summary->waits->coverage);
    append_phases(text, summary, rows / 2);
    if (!summary->waits || summary->waits->charges.list->len == 0)
        return;
    append_waits(text, summary, rows / 4);
    if (!summary->waits->path)
        return;
    append_shares(text, summary, BY_REGION, rows / 4);
    append_shares(text, summary, BY_HOT_FUNCTION, rows / 4);
}
