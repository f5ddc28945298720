/* Directory trees of the user's own. */
#ifndef TAUT_TOOLS_TREE_H
#define TAUT_TOOLS_TREE_H

#include <glib.h>
#include <stdbool.h>

/* The paths of a directory's entries; none if it cannot be read. */
GPtrArray *tree_list(const char *dir);

/* How many of them have names that end in `suffix`. */
guint tree_count(const char *dir, const char *suffix);

/* Removes what it can, following no link and entering no other file system. */
void tree_remove(const char *path);

/* From the working directory, unless it is absolute already. Links and ".." stay. Free it. */
char *tree_absolute(const char *path);

/* Whether both exist, and are one file or directory. */
bool tree_is_same(const char *one, const char *other);

#endif
