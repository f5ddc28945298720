/* Which run wrote a file: a run replaces only the files of its own ranks and threads. */
#ifndef TAUT_READ_TAU_ORIGIN_H
#define TAUT_READ_TAU_ORIGIN_H

#include "tools/read/tau/profile_set.h"

/* Metadata that tau_exec adds. The threads are counted for each process of the rank: "4,1". */
#define ORIGIN_LAUNCH_KEY "Taut Launch"
#define ORIGIN_RANKS_KEY "Taut Ranks"
#define ORIGIN_THREADS_KEY "Taut Threads"

/* Both keep the run that wrote the first rank's file, and all whose run cannot be told. */
void origin_sift_profiles(struct tau_set *set);

/*
 * `files` holds struct trace_file, at least one. Returns a note if any were removed, or else NULL.
 * Sets `lacks_ranks` if some stood in the place of the kept run's own ranks.
 */
char *origin_sift_traces(GArray *files, bool *lacks_ranks);

#endif
