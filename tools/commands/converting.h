/* What `taut convert` and TAU's converters both do once they have read their arguments. */
#ifndef TAUT_COMMANDS_CONVERTING_H
#define TAUT_COMMANDS_CONVERTING_H

#include "tools/export/export.h"

/*
 * Writes `formats` into the folder `into`, which is made if need be. Says on stderr where the files
 * are and what they lack, with progress on a terminal.
 */
bool converting_run(struct run *run, char *const *formats, const char *into,
                    const struct export_options *options, GError **error);

#endif
