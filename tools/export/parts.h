/*
 * A format that is written in parts, each by a task of its own. The one replay settles all that
 * depends on other ranks, and leaves each part its orders in a hidden folder of the stage.
 */
#ifndef TAUT_EXPORT_PARTS_H
#define TAUT_EXPORT_PARTS_H

#include "tools/read/run.h"

/* The replay holds a file and its buffer for each. */
enum { PARTS_MAX = 256 };

struct export_part {
    const char *format;
    const char *results; /* the run's directory */
    const char *folder;  /* which all the parts of the format share */
    guint number, count;
    guint round; /* from 0; a format may need several, each of which all parts finish first */
};

struct crew {
    guint size;

    /* Has export_write_part called for each `number` below the `count`, anywhere, and waits. */
    bool (*run)(const struct export_part *parts, GError **error);
};

struct parts {
    struct export_part all;
    const struct crew *crew;
    guint *of_process; /* never falling, so that a part's lines are neighbours */
};

/* Shares of about as many events each. NULL if there would be only one, as with no `crew`. */
struct parts *parts_new(const struct run *run, const struct crew *crew, const char *format,
                        const char *stage);

/* Also removes their folder. */
void parts_free(struct parts *parts);

static inline bool parts_write(const struct parts *parts, guint round, GError **error)
{
    struct export_part all = parts->all;

    all.round = round;
    return parts->crew->run(&all, error);
}

/* Of a file that belongs to the part `number`. Free it. */
char *parts_path(const struct export_part *parts, guint number, const char *ending);

#endif
