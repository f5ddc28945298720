/* From root to a helper of the user's that no cgroup of Slurm's need hold. */
#ifndef TAUT_SPANK_CONFINE_H
#define TAUT_SPANK_CONFINE_H

#include <stdbool.h>
#include <sys/types.h>

struct identity {
    uid_t uid;
    gid_t gid;
    gid_t *groups; /* NULL: look them up by `uid` */
    int group_count;
};

/* Added to the number of the signal that ended a confined helper, to make an exit status. */
enum { CONFINE_EXIT_SIGNAL = 128 };

/*
 * For a child that has just been forked. Returns true in a descendant that is the user for good;
 * the child then exits as that does. Killing the child's process group ends all that the descendant
 * has started, and so does the passing of `seconds`, should nobody be left to kill it.
 */
bool confine(const struct identity *user, unsigned seconds);

#endif
