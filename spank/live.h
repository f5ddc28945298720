/*
 * A job's node-local directory, LIVE_DIR/JOB: a size-capped tmpfs that belongs to the user. That
 * it exists is all that root records of a job. Root never looks inside it.
 */
#ifndef TAUT_SPANK_LIVE_H
#define TAUT_SPANK_LIVE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define LIVE_PATH_SIZE 1100 /* LIVE_DIR, which config.c bounds, a job and a step */

void live_path(uint32_t job, char path[LIVE_PATH_SIZE]);

/* Makes it unless another step of the job has. Returns NULL, or the cause of the failure. */
const char *live_create(const char *path, uid_t uid, gid_t gid);

void live_remove(const char *path);

#endif
