/* Directory trees of the user's own. */
#ifndef TAUT_TOOLS_TREE_H
#define TAUT_TOOLS_TREE_H

#include <glib.h>

/* The paths of a directory's entries; none if it cannot be read. */
GPtrArray *tree_list(const char *dir);

/* Removes what it can, following no link and entering no other file system. */
void tree_remove(const char *path);

#endif
