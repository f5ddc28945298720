#include "tools/compare/database.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/read/run.h"

#define APPLICATION_ID 1415673204 /* "Taut" */
#define SCHEMA_VERSION 1

enum { PATIENCE_MS = 120 * 1000, ID_OFFSET = 68, VERSION_OFFSET = 60 };

/* docs/comparing.md explains it. A change needs a new version, and a step up from each older one.
 */
static const char schema[] =
    "CREATE TABLE runs (\n"
    "  id INTEGER PRIMARY KEY AUTOINCREMENT, fingerprint TEXT NOT NULL UNIQUE,\n"
    "  started_unix_ns INTEGER NOT NULL, path TEXT NOT NULL, program TEXT NOT NULL,\n"
    "  command TEXT NOT NULL, tool TEXT NOT NULL, status TEXT NOT NULL,\n"
    "  ranks INTEGER NOT NULL, cores INTEGER NOT NULL, nodes INTEGER NOT NULL,\n"
    "  elapsed_ns INTEGER NOT NULL, parallel REAL, load_balance REAL, communication REAL,\n"
    "  serialisation REAL, transfer REAL, threads REAL);\n"
    "CREATE TABLE labels (\n"
    "  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, label TEXT NOT NULL,\n"
    "  PRIMARY KEY (run, label)) WITHOUT ROWID;\n"
    "CREATE TABLE regions (\n"
    "  id INTEGER PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, UNIQUE (name, kind));\n"
    "CREATE TABLE times (\n"
    "  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,\n"
    "  region INTEGER NOT NULL REFERENCES regions, calls INTEGER NOT NULL,\n"
    "  exclusive_ns INTEGER NOT NULL, inclusive_ns INTEGER NOT NULL, throttled INTEGER NOT NULL,\n"
    "  threads REAL NOT NULL, PRIMARY KEY (run, region)) WITHOUT ROWID;\n"
    "PRAGMA application_id = " G_STRINGIFY(APPLICATION_ID) ";"
                                                           "PRAGMA user_version = " G_STRINGIFY(
                                                               SCHEMA_VERSION) ";";

struct database {
    sqlite3 *handle;
    char *path;
    GHashTable *statements; /* by the address of their text */
    GError *failure;
};

static void check(struct database *database, int result)
{
    int cause = sqlite3_system_errno(database->handle);

    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE || database->failure)
        return;
    fail(&database->failure, "cannot use the history %s: %s", database->path,
         result == SQLITE_CANTOPEN && cause ? g_strerror(cause) : sqlite3_errmsg(database->handle));
}

static void execute(struct database *database, const char *sql)
{
    if (!database->failure)
        check(database, sqlite3_exec(database->handle, sql, NULL, NULL, NULL));
}

static bool check_identity(const char *path, gint64 id, gint64 version, GError **error)
{
    if (id != APPLICATION_ID || version < 1)
        return fail(error, "%s is not a history of Taut's; it was left as it is", path);
    return version <= SCHEMA_VERSION ||
           fail(error,
                "%s is a history of version %" G_GINT64_FORMAT ", and this Taut knows version %d; "
                "use a later Taut",
                path, version, SCHEMA_VERSION);
}

/* SQLite would replay the journal or the log of another program's database as it opened it. */
static bool check_header(const char *path, enum database_use use, GError **error)
{
    guint32 header[25] = {0};
    struct stat status;

    if (stat(path, &status) != 0)
        return use == DATABASE_CREATE ||
               fail_errno(error, "there is no history in %s (`taut history add` begins one)", path);
    if (!S_ISREG(status.st_mode))
        return fail(error, "%s is not a file, so it cannot hold a history", path);

    FILE *file = fopen(path, "rbe");

    if (!file)
        return fail_errno(error, "cannot read the history %s", path);

    gsize length = fread(header, 1, sizeof header, file);

    fclose(file);
    return length == 0 || check_identity(path, GUINT32_FROM_BE(header[ID_OFFSET / 4]),
                                         GUINT32_FROM_BE(header[VERSION_OFFSET / 4]), error);
}

static gint64 ask(struct database *database, const char *sql)
{
    return database_value(database, database_query(database, sql, ""));
}

static void begin(struct database *database, enum database_use use)
{
    /* A writer takes its lock at once: two that began by reading could not wait for each other. */
    execute(database, use == DATABASE_READ ? "BEGIN" : "BEGIN IMMEDIATE");
    if (ask(database, "SELECT count(*) FROM sqlite_master") == 0 && !database->failure) {
        if (use != DATABASE_CREATE)
            fail(&database->failure, "%s holds no history yet", database->path);
        /* Alone, so that the header is the first thing that another job finds in the file. */
        execute(database, schema);
        execute(database, "COMMIT; BEGIN IMMEDIATE");
    }

    gint64 id = ask(database, "PRAGMA application_id");
    gint64 version = ask(database, "PRAGMA user_version");

    if (!database->failure)
        check_identity(database->path, id, version, &database->failure);
}

static void finalize(gpointer statement)
{
    sqlite3_finalize(statement);
}

struct database *database_open(const char *path, enum database_use use, GError **error)
{
    /* SQLite has meanings of its own for ":memory:" and "file:...". */
    g_autofree char *plain = g_strconcat(g_path_is_absolute(path) ? "" : "./", path, NULL);

    if (!check_header(path, use, error))
        return NULL;

    struct database *database = g_new0(struct database, 1);
    int flags = SQLITE_OPEN_READWRITE | (use == DATABASE_CREATE ? SQLITE_OPEN_CREATE : 0);
    int result = sqlite3_open_v2(plain, &database->handle, flags, NULL);

    database->path = g_strdup(path);
    database->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    check(database, result);
    sqlite3_busy_timeout(database->handle, PATIENCE_MS);
    execute(database, "PRAGMA foreign_keys = ON");
    begin(database, use);
    if (!database->failure)
        return database;
    database_close(database, error);
    return NULL;
}

bool database_close(struct database *database, GError **error)
{
    g_hash_table_unref(database->statements);
    if (!*error)
        execute(database, "COMMIT");
    sqlite3_close(database->handle);
    /* Whatever else went wrong followed from that. */
    if (database->failure) {
        g_clear_error(error);
        g_propagate_error(error, database->failure);
    }
    g_free(database->path);
    g_free(database);
    return !*error;
}

sqlite3_stmt *database_query(struct database *database, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = g_hash_table_lookup(database->statements, sql);
    va_list values;

    if (!statement && !database->failure) {
        check(database, sqlite3_prepare_v2(database->handle, sql, -1, &statement, NULL));
        g_hash_table_insert(database->statements, (char *)sql, statement);
    }
    if (database->failure)
        return NULL;
    sqlite3_reset(statement);
    va_start(values, types);
    for (int i = 1; *types; i++, types++) {
        if (*types == 'i')
            check(database, sqlite3_bind_int64(statement, i, va_arg(values, gint64)));
        else if (*types == 'f')
            check(database, sqlite3_bind_double(statement, i, va_arg(values, double)));
        else
            check(database,
                  sqlite3_bind_text(statement, i, va_arg(values, const char *), -1, SQLITE_STATIC));
    }
    va_end(values);
    return statement;
}

bool database_step(struct database *database, sqlite3_stmt *statement)
{
    if (database->failure)
        return false;

    int result = sqlite3_step(statement);

    check(database, result);
    return result == SQLITE_ROW;
}

gint64 database_value(struct database *database, sqlite3_stmt *statement)
{
    gint64 value = database_step(database, statement) ? sqlite3_column_int64(statement, 0) : 0;

    sqlite3_reset(statement);
    return value;
}

char *database_text(sqlite3_stmt *statement, int column)
{
    return run_clean_text((const char *)sqlite3_column_text(statement, column) ?: "", G_MAXSIZE);
}

gint64 database_amount(sqlite3_stmt *statement, int column)
{
    return CLAMP(sqlite3_column_int64(statement, column), 0, G_MAXINT64 / 2);
}
