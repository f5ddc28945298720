/* Whether slurmd may mount under the option live_dir. */
#ifndef TAUT_SPANK_LIVE_DIR_H
#define TAUT_SPANK_LIVE_DIR_H

#include <stdbool.h>
#include <sys/types.h>

/* Whoever could rename a directory above it could choose where root mounts and unmounts. */
bool live_dir_parents_are_safe(uid_t slurmd_user);

/* They are, it exists, and only that user may write to it. */
bool live_dir_is_safe(uid_t slurmd_user);

#endif
