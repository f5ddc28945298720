/*
 * Call sites: places in the program's files, numbered densely. A name comes from record/names.json
 * or else from the file itself, if that is still the build that ran.
 */
#ifndef TAUT_READ_SITES_H
#define TAUT_READ_SITES_H

#include "tools/read/run.h"

#define SITE_UNKNOWN 0

struct site_name {
    char *function; /* or "file+0xOFFSET" where there is no symbol */
    char *file;     /* "" without debugging information */
    int line;
};

struct sites *sites_new(struct run *run);
void sites_free(struct sites *sites);

guint32 sites_add_module(struct sites *sites, const char *path, const guint8 *build_id,
                         gsize build_id_length);

/* `offset` is a return address in the module's own terms. */
guint32 sites_add(struct sites *sites, guint32 module, guint64 offset);

const struct site_name *sites_name(struct sites *sites, guint32 index);

/* The function alone; where there is no symbol, one name for all of the site's file. */
const char *sites_function(struct sites *sites, guint32 index);

/* One site that stands for all on the same line of the same function; SITE_UNKNOWN with no line. */
guint32 sites_on_line(struct sites *sites, guint32 index);

/* "function (file.c:12)". Free it. */
char *sites_describe(struct sites *sites, guint32 site);

/* Names every site seen so far, and keeps the names for when the program has been rebuilt. */
bool sites_store(struct sites *sites, GError **error);

#endif
