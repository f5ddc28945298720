/*
 * A job's node-local storage: a size-capped tmpfs on LIVE_DIR/JOB, which is all that root records
 * of a job. Its top is root's, and has the job's group and two entries:
 *
 *     live/   the user's. Root touches it no more, since the user may mount on it with FUSE.
 *     UID     an empty file, made last.
 */
#ifndef TAUT_SPANK_LIVE_H
#define TAUT_SPANK_LIVE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define LIVE_PATH_SIZE 1100 /* LIVE_DIR, which config.c bounds, and two short names */

struct live {
    uint32_t job;
    uid_t uid;
    char top[LIVE_PATH_SIZE], own[LIVE_PATH_SIZE], mark[LIVE_PATH_SIZE];
};

void live_name(struct live *live, uint32_t job, uid_t uid);

/* Makes it unless another task of the job has. Returns NULL, or the cause of the failure. */
const char *live_create(const struct live *live, gid_t gid);

/* Whether the plugin has at least begun to make it; gives the job's group if `gid` is not NULL. */
bool live_exists(const struct live *live, gid_t *gid);

/* Whether it is whole, and this user's. */
bool live_is_ready(const struct live *live);

/* If it was mounted out of the caller's sight, in that mount namespace. */
void live_take_from(const struct live *live, int job_namespace);

/* For an epilog that a step may outlast: live_create makes no more while the caller lives. */
void live_bar(const struct live *live);

void live_remove(const struct live *live);

#endif
