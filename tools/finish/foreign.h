/* Results of another user's, whose contents must not choose which of our own files are touched. */
#ifndef TAUT_FINISH_FOREIGN_H
#define TAUT_FINISH_FOREIGN_H

#include "tools/error.h"

bool foreign_is(const char *path);

/* Before writing in `dir`: fails if it is another user's, and holds a symbolic link of theirs. */
bool foreign_check_links(const char *dir, GError **error);

#endif
