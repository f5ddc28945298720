/*
 * srun copies the environment of a heterogeneous step's components before the step begins, and
 * refreshes it for one of them only. The others find the step's variables in a hidden file in
 * srun's working directory, whose name is chosen early enough. All of this runs as the user.
 */
#ifndef TAUT_SPANK_SIGNPOST_H
#define TAUT_SPANK_SIGNPOST_H

#include <slurm/spank.h>

/* In srun: before the allocation, once the step has begun, and after it. */
void signpost_name(void);
void signpost_write(void);
void signpost_remove(void);

/* In a task. */
void signpost_follow(spank_t spank);

#endif
