/* The history's SQLite file: opening it, and statements with bound parameters. */
#ifndef TAUT_COMPARE_DATABASE_H
#define TAUT_COMPARE_DATABASE_H

#include <sqlite3.h>

#include "tools/error.h"

/*
 * The first failure is remembered, and after it statements do nothing and give no rows; so callers
 * need check only database_close.
 */
struct database;

enum database_use { DATABASE_READ, DATABASE_CHANGE, DATABASE_CREATE };

/* Begins a transaction. Another program's file, or a later version's, is refused untouched. */
struct database *database_open(const char *path, enum database_use use, GError **error);

/* Commits, unless something has failed or `error` is set already. Ends the database's life. */
bool database_close(struct database *database, GError **error);

/*
 * `sql` is a literal, and is compiled once. `types` has a letter for each parameter: 'i' for
 * gint64, 'f' for double (NAN is NULL) and 's' for text that outlives the rows (or NULL).
 */
sqlite3_stmt *database_query(struct database *database, const char *sql, const char *types, ...);

/* Whether there is another row. */
bool database_step(struct database *database, sqlite3_stmt *statement);

/* The first column of the first row, or 0. Also runs a statement that gives none. */
gint64 database_value(struct database *database, sqlite3_stmt *statement);

/* A column, as the model may hold it: others can edit the file. Free the text. */
char *database_text(sqlite3_stmt *statement, int column);
gint64 database_amount(sqlite3_stmt *statement, int column);

#endif
