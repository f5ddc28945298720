/* Runs kept in a database. Failures show when it is closed. */
#ifndef TAUT_COMPARE_HISTORY_H
#define TAUT_COMPARE_HISTORY_H

#include "tools/compare/database.h"
#include "tools/compare/digest.h"

struct kept_run {
    gint64 id;
    struct digest *digest; /* without entries until they are loaded */
    GPtrArray *labels;     /* in order */
};

struct history_filter {
    const char *program; /* or NULL */
    char **labels;       /* all of them; NULL, or ends with it */
};

/* The number of that run, or 0. A copy of a run, in another place, is the same run. */
gint64 history_find(struct database *database, const struct digest *digest);

/* For a run that is not there yet. Returns its number. */
gint64 history_add(struct database *database, const struct digest *digest, const char *path);

void history_label(struct database *database, gint64 id, const char *label);

/* Returns whether there was such a run. */
bool history_remove(struct database *database, gint64 id);

/* struct kept_run *, by their start. */
GPtrArray *history_runs(struct database *database);

bool history_matches(const struct history_filter *filter, const struct kept_run *run);

/* Adds a run's entries to its digest: those called `name`, or if that is NULL, all. */
void history_load(struct database *database, const struct kept_run *run, const char *name);

#endif
