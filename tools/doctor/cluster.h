/* What this machine's Slurm says of itself. */
#ifndef TAUT_DOCTOR_CLUSTER_H
#define TAUT_DOCTOR_CLUSTER_H

#include "tools/doctor/examination.h"
#include "tools/doctor/plugstack.h"

struct cluster {
    bool is_present; /* srun is on the path */
    char *silence;   /* why scontrol told nothing, or NULL; the rest is then unset */

    char *settings; /* for cluster_setting */
    guint release;  /* of the commands here: 22.05 is 22 << 8 | 5 */
    uid_t slurmd_user;

    /* Both are NULL where the commands fetch their files from the controller. */
    char *stack_path;
    struct plugstack *stack;
    const struct plugstack_line *line; /* Taut's first, or NULL; `config` holds its options */
};

/* Asks at the first call. */
const struct cluster *cluster_of(struct examination *exam);

/* Whether there is a Slurm that answers. If not, says so. */
bool cluster_answers(struct examination *exam);

/* A value of `scontrol show config`; "" if it has none. */
char *cluster_setting(const struct cluster *cluster, const char *name);

void cluster_free(struct cluster *cluster);

#endif
