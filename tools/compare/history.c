#include "tools/compare/history.h"

#include <string.h>

/* Of numbers alone, since names may be resolved better later. */
static char *fingerprint(const struct digest *digest)
{
    guint64 calls = 0;

    for (guint i = 0; i < digest->entries->len; i++) {
        const struct entry *entry = digest->entries->pdata[i];

        calls += entry->kind == ENTRY_REGION ? entry->calls : 0;
    }
    return g_strdup_printf("%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT "-%u-%" G_GUINT64_FORMAT,
                           digest->started_unix, digest->elapsed, digest->ranks, calls);
}

gint64 history_find(struct database *database, const struct digest *digest)
{
    g_autofree char *print = fingerprint(digest);

    return database_value(
        database,
        database_query(database, "SELECT id FROM runs WHERE fingerprint = ?", "s", print));
}

static gint64 region_id(struct database *database, const struct entry *entry)
{
    const char *kind = entry_kinds[entry->kind];
    gint64 id = database_value(
        database, database_query(database, "SELECT id FROM regions WHERE kind = ? AND name = ?",
                                 "ss", kind, entry->name));

    if (id)
        return id;
    database_value(database,
                   database_query(database, "INSERT INTO regions (kind, name) VALUES (?, ?)", "ss",
                                  kind, entry->name));
    return database_value(database, database_query(database, "SELECT last_insert_rowid()", ""));
}

gint64 history_add(struct database *database, const struct digest *digest, const char *path)
{
    g_autofree char *print = fingerprint(digest);
    const double *factors = digest->factors;

    database_value(
        database,
        database_query(database,
                       "INSERT INTO runs (fingerprint, started_unix_ns, path, program, command,"
                       " tool, status, ranks, cores, nodes, elapsed_ns, parallel, load_balance,"
                       " communication, serialisation, transfer, threads)"
                       " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                       "sisssssiiiiffffff", print, digest->started_unix ?: g_get_real_time() * 1000,
                       path, digest->program, digest->command, digest_tool(digest),
                       run_statuses[digest->status], (gint64)digest->ranks, (gint64)digest->cores,
                       (gint64)digest->nodes, digest->elapsed, factors[0], factors[1], factors[2],
                       factors[3], factors[4], factors[5]));

    gint64 id = history_find(database, digest);

    for (guint i = 0; i < digest->entries->len; i++) {
        const struct entry *entry = digest->entries->pdata[i];

        database_value(
            database,
            database_query(database,
                           "INSERT INTO times (run, region, calls, exclusive_ns,"
                           " inclusive_ns, throttled, threads) VALUES (?, ?, ?, ?, ?, ?, ?)",
                           "iiiiiif", id, region_id(database, entry), (gint64)entry->calls,
                           entry->exclusive, entry->inclusive, (gint64)entry->is_throttled,
                           entry->threads));
    }
    return id;
}

void history_label(struct database *database, gint64 id, const char *label)
{
    database_value(database,
                   database_query(database,
                                  "INSERT OR IGNORE INTO labels (run, label) VALUES (?, ?)", "is",
                                  id, label));
}

bool history_remove(struct database *database, gint64 id)
{
    database_value(database, database_query(database, "DELETE FROM runs WHERE id = ?", "i", id));
    return database_value(database, database_query(database, "SELECT changes()", "")) > 0;
}

static int word_index(sqlite3_stmt *row, int column, const char *const *words, int otherwise)
{
    for (int i = 0; words[i]; i++)
        if (g_strcmp0((const char *)sqlite3_column_text(row, column), words[i]) == 0)
            return i;
    return otherwise;
}

static struct kept_run *read_run(sqlite3_stmt *row)
{
    struct kept_run *run = g_new(struct kept_run, 1);
    g_autofree char *path = database_text(row, 2);
    struct digest *digest = digest_new(path);

    *run = (struct kept_run){sqlite3_column_int64(row, 0), digest,
                             g_ptr_array_new_with_free_func(g_free)};
    digest->started_unix = database_amount(row, 1);
    digest->program = database_text(row, 3);
    digest->command = database_text(row, 4);
    digest->is_imported = word_index(row, 5, (const char *[]){"taut", NULL}, 1);
    digest->status = word_index(row, 6, run_statuses, STATUS_PARTIAL);
    digest->ranks = (guint)sqlite3_column_int(row, 7);
    digest->cores = (guint)sqlite3_column_int(row, 8);
    digest->nodes = (guint)sqlite3_column_int(row, 9);
    digest->elapsed = database_amount(row, 10);
    for (int factor = 0; factor < FACTOR_COUNT; factor++)
        if (sqlite3_column_type(row, 11 + factor) != SQLITE_NULL)
            digest->factors[factor] = sqlite3_column_double(row, 11 + factor);
    return run;
}

static void kept_run_free(gpointer data)
{
    struct kept_run *run = data;

    digest_free(run->digest);
    g_ptr_array_unref(run->labels);
    g_free(run);
}

GPtrArray *history_runs(struct database *database)
{
    GPtrArray *runs = g_ptr_array_new_with_free_func(kept_run_free);
    sqlite3_stmt *rows = database_query(
        database,
        "SELECT id, started_unix_ns, path, program, command, tool, status, ranks, cores, nodes,"
        " elapsed_ns, parallel, load_balance, communication, serialisation, transfer, threads"
        " FROM runs ORDER BY started_unix_ns, id",
        "");

    while (database_step(database, rows)) {
        struct kept_run *run = read_run(rows);
        sqlite3_stmt *labels = database_query(
            database, "SELECT label FROM labels WHERE run = ? ORDER BY label", "i", run->id);

        while (database_step(database, labels))
            g_ptr_array_add(run->labels, database_text(labels, 0));
        g_ptr_array_add(runs, run);
    }
    return runs;
}

bool history_matches(const struct history_filter *filter, const struct kept_run *run)
{
    for (char **label = filter->labels; label && *label; label++)
        if (!g_ptr_array_find_with_equal_func(run->labels, *label, g_str_equal, NULL))
            return false;
    return !filter->program || strcmp(filter->program, run->digest->program) == 0;
}

#define SELECT_TIMES                                                                               \
    "SELECT kind, name, calls, exclusive_ns, inclusive_ns, throttled, threads FROM "

void history_load(struct database *database, const struct kept_run *run, const char *name)
{
    /* CROSS fixes the order of the loops. */
    sqlite3_stmt *rows =
        name ? database_query(database,
                              SELECT_TIMES "regions CROSS JOIN times ON region = id"
                                           " WHERE run = ? AND name = ?",
                              "is", run->id, name)
             : database_query(database,
                              SELECT_TIMES "times CROSS JOIN regions ON region = id WHERE run = ?",
                              "i", run->id);

    while (database_step(database, rows)) {
        g_autofree char *found = database_text(rows, 1);
        struct entry *entry =
            digest_entry(run->digest, word_index(rows, 0, entry_kinds, ENTRY_REGION), found);

        entry->calls = (guint64)database_amount(rows, 2);
        entry->exclusive = database_amount(rows, 3);
        entry->inclusive = database_amount(rows, 4);
        entry->is_throttled = sqlite3_column_int(rows, 5);
        entry->threads = MAX(sqlite3_column_double(rows, 6), 1);
        entry_estimate_noise(entry);
    }
}
