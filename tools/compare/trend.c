#include "tools/compare/trend.h"

#include <string.h>

#include "tools/compare/baseline.h"
#include "tools/report/grid.h"
#include "tools/texts.h"

#define RUN_HEADINGS "run\t<started\t<program\tranks\tcores\t"

static struct short_text spell_start(const struct digest *digest, bool is_for_people)
{
    g_autoptr(GDateTime) time =
        (is_for_people ? g_date_time_new_from_unix_local
                       : g_date_time_new_from_unix_utc)(digest->started_unix / 1000000000);
    g_autofree char *text = g_date_time_format(time, is_for_people ? "%F %R" : "%FT%TZ");
    struct short_text cell;

    g_strlcpy(cell.text, text, sizeof cell.text);
    return cell;
}

/* Begins the run's line and its row, which takes the members of `more`. */
static json_t *begin_row(const struct trend *trend, struct grid *grid, const struct kept_run *run,
                         json_t *more)
{
    const struct digest *digest = run->digest;
    g_autofree char *labels = texts_join(run->labels, " ");
    json_t *row =
        json_pack("{sI ss ss si si ss ss ss}", "run", (json_int_t)run->id, "started",
                  spell_start(digest, false).text, "program", digest->program, "ranks",
                  (int)digest->ranks, "cores", (int)digest->cores, "tool", digest_tool(digest),
                  "status", run_statuses[digest->status], "labels", labels);

    grid_add(grid, "%" G_GINT64_FORMAT "\t%s\t%s%s\t%u\t%s", run->id,
             spell_start(digest, true).text, digest->program, digest->is_imported ? " (TAU)" : "",
             digest->ranks, digest->cores > digest->ranks ? units_count(digest->cores).text : "");
    json_object_update(row, more);
    json_decref(more);
    json_array_append_new(trend->rows, row);
    return row;
}

static const char *status_cell(const struct digest *digest)
{
    return digest_flaw(digest) ? run_statuses[digest->status] : "";
}

void trend_list(const struct trend *trend)
{
    g_autoptr(GPtrArray) runs = history_runs(trend->database);
    struct grid *grid = grid_new(RUN_HEADINGS "elapsed\tparallel\t<status\t<labels\t<path");

    for (guint i = 0; i < runs->len; i++) {
        const struct kept_run *run = runs->pdata[i];
        const struct digest *digest = run->digest;

        if (!history_matches(&trend->filter, run))
            continue;

        g_autofree char *labels = texts_join(run->labels, " ");
        json_t *row = begin_row(trend, grid, run,
                                json_pack("{si sf ss ss}", "nodes", (int)digest->nodes, "elapsed_s",
                                          seconds(digest->elapsed), "command", digest->command,
                                          "path", digest->name));

        for (int factor = 0; factor < FACTOR_COUNT; factor++)
            json_object_set_new(row, factor_names[factor].key,
                                cell_number(digest->factors[factor]));
        grid_add(grid, "%s\t%s\t%s\t%s\t%s", units_time(digest->elapsed).text,
                 cell_percent(digest->factors[FACTOR_PARALLEL]).text, status_cell(digest), labels,
                 digest->name);
    }
    grid_append_titled(grid, trend->text, "Runs, the oldest first", 0);
    if (json_array_size(trend->rows) == 0)
        g_string_append(trend->text, "No run matches.\n");
}

/* NULL if there are too few `earlier` digests. */
static struct digest *baseline_of(const struct trend *trend, const struct digest *like,
                                  const GPtrArray *earlier)
{
    guint count = MIN(earlier->len, trend->window);

    if (count < BASELINE_LEAST_RUNS)
        return NULL;
    return baseline_new(like, (struct digest *const *)earlier->pdata + earlier->len - count, count);
}

/* The run's one entry of that name; a region goes before a function. NULL if it has none. */
static const struct entry *load_entry(const struct trend *trend, const struct kept_run *run,
                                      const char *name)
{
    const struct entry *found = NULL;

    if (strcmp(name, GATE_ELAPSED) == 0) {
        struct entry *entry = digest_entry(run->digest, ENTRY_REGION, name);

        entry->inclusive = entry->exclusive = run->digest->elapsed;
        return entry;
    }
    history_load(trend->database, run, name);
    for (int kind = 0; kind < ENTRY_KIND_COUNT && !found; kind++)
        found = digest_find(run->digest, kind, name);
    return found;
}

/* As in a gate, a limit that names it holds instead of the general ones. */
static bool exceeds_limits(const GArray *limits, const struct entry *usual,
                           const struct entry *entry)
{
    bool is_named = false, exceeds_own = false, exceeds_general = false;

    for (guint i = 0; i < limits->len; i++) {
        const struct limit *limit = &g_array_index(limits, struct limit, i);
        bool is_own = g_strcmp0(limit->name, entry->name) == 0;
        bool exceeds = limit_is_exceeded(limit, usual->inclusive, entry->inclusive,
                                         MAX(usual->noise, entry->noise));

        is_named |= is_own;
        exceeds_own |= is_own && exceeds;
        exceeds_general |= !limit->name && exceeds;
    }
    return is_named ? exceeds_own : exceeds_general;
}

static void show_run(const struct trend *trend, struct grid *grid, const struct kept_run *run,
                     const struct entry *entry, const GPtrArray *earlier)
{
    g_autoptr(Digest) baseline =
        digest_flaw(run->digest) ? NULL : baseline_of(trend, run->digest, earlier);
    const struct entry *usual = baseline ? digest_find(baseline, entry->kind, entry->name) : NULL;
    g_autofree char *labels = texts_join(run->labels, " ");
    bool is_slower = usual && exceeds_limits(trend->limits, usual, entry);

    begin_row(trend, grid, run,
              json_pack("{ss sI sf sf so sb sb}", "kind",
                        strcmp(entry->name, GATE_ELAPSED) ? entry_kinds[entry->kind] : "run",
                        "calls", (json_int_t)entry->calls, "exclusive_s", seconds(entry->exclusive),
                        "inclusive_s", seconds(entry->inclusive), "usual_s",
                        usual ? json_real(seconds(usual->inclusive)) : json_null(), "slower",
                        is_slower, "throttled", entry->is_throttled));
    grid_add(grid, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s",
             entry->calls ? units_count(entry->calls).text : "", units_time(entry->inclusive).text,
             entry->exclusive < entry->inclusive ? units_time(entry->exclusive).text : "",
             usual ? units_time(usual->inclusive).text : "",
             usual ? cell_growth(usual->inclusive, entry->inclusive).text : "",
             is_slower ? "slower" : status_cell(run->digest),
             entry->kind == ENTRY_FUNCTION ? "from samples"
             : entry->is_throttled         ? "throttled"
                                           : "",
             labels);
}

bool trend_show(const struct trend *trend, const char *name, GError **error)
{
    g_autoptr(GPtrArray) runs = history_runs(trend->database);
    g_autoptr(GHashTable) series =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autofree char *title = g_strconcat("Time of a rank: ", name, NULL);
    struct grid *grid = grid_new(RUN_HEADINGS "calls\ttime\titself\tusual\tchange\t<\t<\t<labels");

    for (guint i = 0; i < runs->len; i++) {
        const struct kept_run *run = runs->pdata[i];

        if (!history_matches(&trend->filter, run))
            continue;

        const struct entry *entry = load_entry(trend, run, name);
        g_autofree char *key = baseline_key(run->digest);
        GPtrArray *earlier = g_hash_table_lookup(series, key);

        if (!earlier)
            g_hash_table_insert(series, g_strdup(key), earlier = g_ptr_array_new());
        if (entry)
            show_run(trend, grid, run, entry, earlier);
        if (!digest_flaw(run->digest))
            g_ptr_array_add(earlier, run->digest);
    }
    grid_append_titled(grid, trend->text, strcmp(name, GATE_ELAPSED) ? title : "Elapsed time", 0);
    return json_array_size(trend->rows) > 0 ||
           fail(error, "no run that matches has a region or sampled function called '%s'", name);
}

/* The digests of the latest comparable runs before `end`, with their entries. */
static GPtrArray *load_earlier(const struct trend *trend, const GPtrArray *runs, guint end,
                               const struct digest *judged)
{
    g_autofree char *wanted = baseline_key(judged);
    GPtrArray *earlier = g_ptr_array_new();

    for (guint i = end; i-- > 0 && earlier->len < trend->window;) {
        const struct kept_run *run = runs->pdata[i];
        g_autofree char *key = baseline_key(run->digest);

        if (strcmp(key, wanted) == 0 && !digest_flaw(run->digest) &&
            history_matches(&trend->filter, run)) {
            history_load(trend->database, run, NULL);
            g_ptr_array_add(earlier, run->digest);
        }
    }
    return earlier;
}

static enum verdict judge(const struct trend *trend, const struct digest *judged,
                          const GPtrArray *earlier)
{
    g_autoptr(Digest) baseline = baseline_of(trend, judged, earlier);
    g_autoptr(GPtrArray) reasons = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *size = digest_size(judged);
    enum verdict verdict = VERDICT_UNKNOWN;
    guint unlike = 0;

    g_string_append_printf(trend->text, "%s (%s, %s) took %s.\n", judged->name, judged->program,
                           size, units_time(judged->elapsed).text);
    if (baseline) {
        g_string_append_printf(trend->text,
                               "%u earlier runs like it have a median of %s, and chance explains "
                               "up to %s more.\n",
                               earlier->len, units_time(baseline->elapsed).text,
                               units_time(baseline->elapsed_noise).text);
        verdict = gate_judge(trend->limits, baseline, judged, reasons);
    } else {
        g_ptr_array_add(reasons, g_strdup_printf("it takes %d earlier, complete runs of the same "
                                                 "program, size and tool, and the history has %u",
                                                 BASELINE_LEAST_RUNS, earlier->len));
    }
    for (guint i = 0; baseline && i < earlier->len; i++)
        unlike += strcmp(((struct digest *)earlier->pdata[i])->command, judged->command) != 0;
    if (unlike)
        g_string_append_printf(trend->text,
                               "Note: %u of them had another command line; --label keeps different "
                               "inputs apart\n",
                               unlike);
    gate_append(trend->text, verdict, reasons);
    return verdict;
}

enum verdict trend_check(const struct trend *trend, const struct digest *outsider, gint64 id,
                         GError **error)
{
    g_autoptr(GPtrArray) runs = history_runs(trend->database);
    const struct kept_run *kept = NULL;
    guint end = runs->len;

    if (outsider)
        id = history_find(trend->database, outsider);
    for (; end > 0 && !kept; end--) {
        const struct kept_run *run = runs->pdata[end - 1];

        if (outsider && !id && run->digest->started_unix <= (outsider->started_unix ?: G_MAXINT64))
            break;
        if (id ? run->id == id : !outsider && history_matches(&trend->filter, run))
            kept = run;
    }
    if (!kept && !outsider) {
        if (id)
            fail(error, "the history has no run %" G_GINT64_FORMAT, id);
        else
            fail(error, "no run in the history matches");
        return VERDICT_UNKNOWN;
    }
    if (!outsider) {
        history_load(trend->database, kept, NULL);
        g_string_append_printf(trend->text, "Run %" G_GINT64_FORMAT ": ", kept->id);
    }

    const struct digest *judged = outsider ?: kept->digest;
    g_autoptr(GPtrArray) earlier = load_earlier(trend, runs, end, judged);

    return judge(trend, judged, earlier);
}
