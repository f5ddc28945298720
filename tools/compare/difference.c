#include "tools/compare/difference.h"

#include <math.h>
#include <string.h>

#include "tools/compare/gate.h"
#include "tools/report/grid.h"

enum { DIFFERENCE_FORMAT = 1 };

struct change {
    const char *name;
    const struct entry *a, *b; /* &absent in a run that lacks it */
};

static const struct entry absent;

static int by_falling_size(gconstpointer one, gconstpointer other)
{
    const struct change *x = one, *y = other;

    return COMPARE(ABS(y->b->exclusive - y->a->exclusive), ABS(x->b->exclusive - x->a->exclusive))
               ?: strcmp(x->name, y->name);
}

/* A run without samples has not lost its functions. */
static bool is_comparable(const struct digest *a, const struct digest *b, enum entry_kind kind)
{
    return kind != ENTRY_FUNCTION || digest_has(a, kind) == digest_has(b, kind);
}

static GArray *changes_of(const struct digest *a, const struct digest *b, enum entry_kind kind)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct change));

    if (!is_comparable(a, b, kind))
        return changes;
    for (guint i = 0; i < a->entries->len; i++) {
        const struct entry *entry = a->entries->pdata[i];

        if (entry->kind == kind)
            g_array_append_vals(
                changes,
                &(struct change){entry->name, entry, digest_find(b, kind, entry->name) ?: &absent},
                1);
    }
    for (guint i = 0; i < b->entries->len; i++) {
        const struct entry *entry = b->entries->pdata[i];

        if (entry->kind == kind && !digest_find(a, kind, entry->name))
            g_array_append_vals(changes, &(struct change){entry->name, &absent, entry}, 1);
    }
    g_array_sort(changes, by_falling_size);
    return changes;
}

static const char *remark_on(const struct change *change)
{
    const struct entry *a = change->a, *b = change->b;

    if (a->is_throttled || b->is_throttled)
        return "throttled: some calls not timed";
    if (a == &absent || b == &absent)
        return a == &absent ? "only in B" : "only in A";
    return a->kind == ENTRY_FUNCTION && ABS(b->exclusive - a->exclusive) <= MAX(a->noise, b->noise)
               ? "within sampling error"
               : "";
}

static void add_change(struct grid *grid, const struct change *change)
{
    const struct entry *a = change->a, *b = change->b;
    bool holds_others = a->inclusive > a->exclusive || b->inclusive > b->exclusive;

    grid_add(grid, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s", change->name,
             a == &absent ? "-" : units_time(a->exclusive).text,
             b == &absent ? "-" : units_time(b->exclusive).text,
             cell_change(a->exclusive, b->exclusive).text,
             b == &absent ? "" : cell_growth(a->exclusive, b->exclusive).text,
             holds_others ? cell_change(a->inclusive, b->inclusive).text : "",
             a->calls ? units_count(a->calls).text : "", b->calls ? units_count(b->calls).text : "",
             remark_on(change));
}

static void append_changes(GString *text, const GArray *changes, enum entry_kind kind, guint rows)
{
    static const char *const titles[] = {
        "Time of a rank in each region itself, the largest change first",
        "Hot functions outside MPI and waits, estimated from samples", "Time of a rank's devices"};
    const char *count = kind == ENTRY_FUNCTION ? "samples" : "calls";
    g_autofree char *headings = g_strdup_printf(
        "<%s\tA\tB\tchange\t\tinclusive\t%s in A\t%s in B\t<", entry_kinds[kind], count, count);
    struct grid *grid = grid_new(headings);

    for (guint i = 0; i < MIN(changes->len, rows); i++)
        add_change(grid, &g_array_index(changes, struct change, i));
    grid_append_titled(grid, text, titles[kind], 0);
    cells_append_rest(text, changes->len, rows);
}

static void append_run(GString *text, const char *letter, const struct digest *digest)
{
    g_autofree char *size = digest_size(digest);

    g_string_append_printf(text, "%s: %s (%s, %s%s)\n", letter, digest->name, digest->program, size,
                           digest->is_imported ? ", recorded by TAU" : "");
}

static void append_overview(GString *text, const struct digest *a, const struct digest *b)
{
    struct grid *grid = grid_new("<\tA\tB\tchange\t");

    grid_add(grid, "elapsed time\t%s\t%s\t%s\t%s", units_time(a->elapsed).text,
             units_time(b->elapsed).text, cell_change(a->elapsed, b->elapsed).text,
             cell_growth(a->elapsed, b->elapsed).text);
    for (int factor = 0; factor < FACTOR_COUNT; factor++) {
        double one = a->factors[factor], other = b->factors[factor];

        if (isnan(one) && isnan(other))
            continue;
        grid_add(grid, "%s\t%s\t%s", factor_names[factor].title, cell_percent(one).text,
                 cell_percent(other).text);
        if (isnan(other - one))
            grid_add(grid, "\t");
        else
            grid_add(grid, "%+.1f\tpoints", 100 * (other - one));
    }
    grid_append(grid, text);
}

void difference_append_notes(GString *text, const char *prefix, const struct digest *a,
                             const struct digest *b)
{
    cells_append_notes(text, prefix, a);
    cells_append_notes(text, prefix, b);
    if (a->ranks != b->ranks || a->cores != b->cores)
        g_string_append_printf(text,
                               "%sthe runs differ in size: times are a rank's mean, and calls are "
                               "those of all ranks\n",
                               prefix);
    if (!is_comparable(a, b, ENTRY_FUNCTION))
        g_string_append_printf(text, "%s%s has no samples, so functions are not compared\n", prefix,
                               (digest_has(a, ENTRY_FUNCTION) ? b : a)->name);
}

void difference_append(GString *text, const struct digest *a, const struct digest *b, guint rows)
{
    append_run(text, "A", a);
    append_run(text, "B", b);
    difference_append_notes(text, "Note: ", a, b);
    g_string_append_c(text, '\n');
    append_overview(text, a, b);
    for (int kind = 0; kind < ENTRY_KIND_COUNT; kind++) {
        g_autoptr(GArray) changes = changes_of(a, b, kind);

        append_changes(text, changes, kind, rows);
    }
}

static json_t *change_json(const char *kind, const struct change *change)
{
    const struct entry *a = change->a, *b = change->b;
    gint64 growth = b->exclusive - a->exclusive;

    return json_pack(
        "{ss ss ss sI sI sf sf sf so sf sf sb}", "kind", kind, "name", change->name, "in",
        a == &absent   ? "b"
        : b == &absent ? "a"
                       : "both",
        "a_calls", (json_int_t)a->calls, "b_calls", (json_int_t)b->calls, "a_s",
        seconds(a->exclusive), "b_s", seconds(b->exclusive), "change_s", seconds(growth), "change",
        cell_number(a->exclusive ? (double)growth / (double)a->exclusive : NAN), "a_inclusive_s",
        seconds(a->inclusive), "b_inclusive_s", seconds(b->inclusive), "estimated",
        a->is_throttled || b->is_throttled || a->kind == ENTRY_FUNCTION ||
            b->kind == ENTRY_FUNCTION);
}

json_t *difference_rows(const struct digest *a, const struct digest *b)
{
    struct entry before = {.exclusive = a->elapsed, .inclusive = a->elapsed};
    struct entry after = {.exclusive = b->elapsed, .inclusive = b->elapsed};
    json_t *rows =
        json_pack("[o]", change_json("run", &(struct change){GATE_ELAPSED, &before, &after}));

    for (int kind = 0; kind < ENTRY_KIND_COUNT; kind++) {
        g_autoptr(GArray) changes = changes_of(a, b, kind);

        for (guint i = 0; i < changes->len; i++)
            json_array_append_new(
                rows, change_json(entry_kinds[kind], &g_array_index(changes, struct change, i)));
    }
    return rows;
}

static json_t *run_json(const struct digest *digest)
{
    json_t *factors = json_object();

    for (int factor = 0; factor < FACTOR_COUNT; factor++)
        json_object_set_new(factors, factor_names[factor].key,
                            cell_number(digest->factors[factor]));
    return json_pack("{ss ss ss ss si si sf so so}", "path", digest->name, "program",
                     digest->program, "tool", digest_tool(digest), "status",
                     run_statuses[digest->status], "ranks", (int)digest->ranks, "cores",
                     (int)digest->cores, "elapsed_s", seconds(digest->elapsed), "efficiency",
                     factors, "remarks", cell_list(digest->notes));
}

json_t *difference_json(const struct digest *a, const struct digest *b)
{
    return json_pack("{si so so so}", "format", DIFFERENCE_FORMAT, "a", run_json(a), "b",
                     run_json(b), "changes", difference_rows(a, b));
}
