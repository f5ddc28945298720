#include "tools/report/pprof_table.h"

#include <math.h>
#include <string.h>

#define RULE                                                                                       \
    "---------------------------------------------------------------------------------------\n"
#define EVENT_COLUMNS "NumSamples   MaxValue   MinValue  MeanValue  Std. Dev.  Event Name\n"
#define NO_TIME "  0.0            0            0 %11G %11G          0 "

struct sorting {
    enum pprof_order order;
    bool is_reversed;
};

static double key_of(const struct pprof_row *row, enum pprof_order order)
{
    const double *columns = row->columns;

    if (order < (int)PPROF_COLUMNS)
        return columns[order];
    if (columns[PPROF_CALLS] == 0)
        return -INFINITY;
    return columns[order == PPROF_INCLUSIVE_PER_CALL ? PPROF_INCLUSIVE : PPROF_EXCLUSIVE] /
           columns[PPROF_CALLS];
}

static int by_key(gconstpointer a, gconstpointer b, gpointer data)
{
    const struct pprof_row *one = a, *other = b;
    const struct sorting *sorting = data;
    double left = key_of(one, sorting->order), right = key_of(other, sorting->order);

    return (sorting->is_reversed ? COMPARE(left, right) : COMPARE(right, left))
               ?: COMPARE(one->place, other->place) ?: strcmp(one->name->text, other->name->text);
}

static struct pprof_row *row_at(const GArray *rows, guint index)
{
    return &g_array_index(rows, struct pprof_row, index);
}

/* Returns the sum of the rows that are not to be shown. */
static struct pprof_row sort_rows(const struct pprof_style *style, GArray *rows,
                                  enum pprof_order order)
{
    struct pprof_row others = {0};

    g_array_sort_with_data(rows, by_key, &(struct sorting){order, style->options->is_reversed});
    for (guint i = 0; i < rows->len; i++) {
        row_at(rows, i)->place = i;
        for (int k = 0; k < PPROF_COLUMNS && i >= style->options->most_rows; k++)
            others.columns[k] += row_at(rows, i)->columns[k];
    }
    return others;
}

static void put_clock_time(double microseconds, FILE *out)
{
    int milliseconds = (int)fmod(microseconds / 1e3, 1e3);
    int seconds = (int)fmod(microseconds / 1e6, 60), minutes = (int)fmod(microseconds / 6e7, 60);
    double hours = trunc(microseconds / 3.6e9);

    if (hours > 0)
        fprintf(out, " %2.0f:%02d:%02d.%03d", hours, minutes, seconds, milliseconds);
    else if (minutes)
        fprintf(out, " %5d:%02d.%03d", minutes, seconds, milliseconds);
    else if (seconds)
        fprintf(out, " %8d,%03d", seconds, milliseconds);
    else
        fprintf(out, " %12d", milliseconds);
}

static void put_amount(const struct pprof_style *style, double amount)
{
    if (!style->is_time)
        fprintf(style->out, " %*.4G", style->options->is_dump ? 12 : 11, amount);
    else if (style->options->has_plain_times)
        fprintf(style->out, " %12.*f", (amount < 1e5) + (amount < 1e4) + (amount < 1e3),
                amount / 1e3);
    else if (amount < 1e3 || !isfinite(amount))
        fprintf(style->out, " %12.3G", amount / 1e3);
    else
        put_clock_time(amount, style->out);
}

static void put_name(const struct pprof_style *style, const struct pprof_row *row, const char *name)
{
    if (style->has_deviation)
        fprintf(style->out, "%10.4G ", row->columns[PPROF_DEVIATION]);
    fputs(name, style->out);
    putc('\n', style->out);
}

static void put_row(const struct pprof_style *style, const struct pprof_row *row, double whole,
                    const char *name)
{
    double calls = row->columns[PPROF_CALLS], subcalls = row->columns[PPROF_SUBCALLS];
    double inclusive = row->columns[PPROF_INCLUSIVE];

    if (inclusive > 0 || (style->options->is_dump && row->name)) {
        fprintf(style->out, "%5.1f", inclusive / whole * 100);
        put_amount(style, row->columns[PPROF_EXCLUSIVE]);
        put_amount(style, inclusive);
        fprintf(style->out, " %11G %11G %10.0f ", calls, subcalls, inclusive / calls);
    } else {
        fprintf(style->out, NO_TIME, calls, subcalls);
    }
    put_name(style, row, name);
}

static void put_table(const struct pprof_style *style, GArray *rows, double whole)
{
    struct pprof_row others = sort_rows(style, rows, style->options->order);
    const char *standard = style->has_deviation ? "  Standard " : "";
    const char *deviation = style->has_deviation ? " deviation " : "";

    if (style->is_time)
        fprintf(style->out,
                RULE "%%Time    Exclusive    Inclusive       #Call      #Subrs  Inclusive %sName\n"
                     "              msec   total msec                          usec/call %s\n" RULE,
                standard, deviation);
    else
        fprintf(style->out,
                RULE "%%Time   Exclusive   Inclusive       #Call      #Subrs Count/Call %sName\n"
                     "           counts total counts                            %s%s\n" RULE,
                standard, *deviation ? " " : "", deviation);
    for (guint i = 0; i < MIN(rows->len, style->options->most_rows); i++)
        if (row_at(rows, i)->columns[PPROF_CALLS] > 0)
            put_row(style, row_at(rows, i), whole, row_at(rows, i)->name->text);
    if (others.columns[PPROF_CALLS] > 0)
        put_row(style, &others, whole, "-others-");
}

static void put_dump(const struct pprof_style *style, GArray *rows, double whole, const char *label,
                     enum pprof_order order)
{
    struct pprof_row others = sort_rows(style, rows, order);
    const char *word = order == PPROF_EXCLUSIVE ? "excl" : "incl";
    bool is_empty = true;

    for (guint i = 0; i < MIN(rows->len, style->options->most_rows); i++) {
        const struct pprof_row *row = row_at(rows, i);

        if (row->columns[PPROF_CALLS] == 0)
            continue;
        fprintf(style->out, "%s %u \"%s\" %s %.16G %4.2f", label, row->name->tag, row->name->text,
                word, row->columns[order], row->columns[order] / whole * 100);
        if (row->name->groups)
            fprintf(style->out, " GROUP=\"%s\"", row->name->groups);
        putc('\n', style->out);
        put_row(style, row, whole, row->name->text);
        is_empty = false;
    }
    if (others.columns[PPROF_CALLS] > 0 || is_empty) {
        fprintf(style->out, "%s  -1 -others- %s %.16G %4.2f\n", label, word, others.columns[order],
                whole > 0 ? others.columns[order] / whole * 100 : 0);
        put_row(style, &others, whole, "-other-");
    }
}

void pprof_put_timers(const struct pprof_style *style, GArray *rows, double whole,
                      const char *label)
{
    if (style->options->is_dump) {
        put_dump(style, rows, whole, label, PPROF_EXCLUSIVE);
        put_dump(style, rows, whole, label, PPROF_INCLUSIVE);
    } else {
        put_table(style, rows, whole);
    }
}

static int by_name(gconstpointer a, gconstpointer b)
{
    return strcmp(((const struct pprof_event *)a)->name->text,
                  ((const struct pprof_event *)b)->name->text);
}

static void put_event(const struct pprof_style *style, const struct pprof_event *event,
                      struct tau_id id)
{
    const struct tau_event *of = &event->readings;
    double deviation = sqrt(fabs(of->squares / of->count - of->mean * of->mean));

    if (style->options->is_dump)
        fprintf(style->out, "userevent %u,%u,%u %u \"%s\" %#.16G %#.16G %#.16G %#.16G %#.16G\n",
                id.node, id.context, id.thread, event->name->tag, event->name->text, of->count,
                of->most, of->least, of->mean, deviation);
    fprintf(style->out, "%10.4G %10.4G %10.4G %10.4G %10.4G  %s\n", of->count, of->most, of->least,
            of->mean, deviation, event->name->text);
}

void pprof_put_events(const struct pprof_style *style, GArray *events, struct tau_id id,
                      guint name_count)
{
    const struct pprof_options *options = style->options;

    if (options->is_dump)
        fprintf(style->out, "%u userevents\n" EVENT_COLUMNS, name_count);
    else if (options->title)
        fprintf(style->out, RULE "\nUSER EVENTS: %s\n" RULE EVENT_COLUMNS RULE, options->title);
    else
        fprintf(style->out,
                RULE
                "\nUSER EVENTS Profile :NODE %u, CONTEXT %u, THREAD %u\n" RULE EVENT_COLUMNS RULE,
                id.node, id.context, id.thread);
    g_array_sort(events, by_name);
    for (guint i = 0; i < events->len; i++)
        if (g_array_index(events, struct pprof_event, i).readings.count != 0)
            put_event(style, &g_array_index(events, struct pprof_event, i), id);
    if (!options->is_dump)
        fputs(RULE, style->out);
}

void pprof_put_dump_head(const struct pprof_style *style, const char *heading, guint name_count)
{
    if (style->has_deviation)
        heading = style->is_time ? "templated_functions -stddev"
                                 : "templated_functions_hw_counters -stddev";
    fprintf(
        style->out, "default.dep\n%u %s\n%%time %s       #call      #subrs %s %sname\n", name_count,
        heading, style->is_time ? "        msec   total msec" : "      counts total counts",
        style->is_time ? " usec/call" : "count/call", style->has_deviation ? "    stddev " : "");
}
