/* The templates that can be named. */
#ifndef TAUT_EXPERIMENT_CATALOGUE_H
#define TAUT_EXPERIMENT_CATALOGUE_H

#include "tools/error.h"

struct catalogue_entry {
    char *name;
    char *path;
    bool hidden; /* by an earlier entry of the same name */
};

/* Entries from the user's directory, then $TAUT_TEMPLATE_PATH, then the installation's `prefix`. */
GPtrArray *catalogue_scan(const char *prefix);

/*
 * The path of the template that `reference` means, as a NAME or a FILE. `extending` is the file
 * that holds the reference, or NULL: a FILE is relative to it, and its own NAME means the template
 * that it hides.
 */
char *catalogue_find(const GPtrArray *catalogue, const char *reference, const char *extending,
                     GError **error);

/* The name of the template in a file. */
char *catalogue_name_of(const char *path);

#endif
