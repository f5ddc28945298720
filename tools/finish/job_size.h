/* What a job that finishes a run asks Slurm for. */
#ifndef TAUT_FINISH_JOB_SIZE_H
#define TAUT_FINISH_JOB_SIZE_H

#include "tools/experiment/experiment.h"
#include "tools/read/run.h"

struct job_size {
    guint nodes, minutes;
};

struct job_size job_size_for(const struct run *run, const struct experiment *experiment);

/* The whole minutes of a time limit as sinfo prints it; G_MAXUINT if there is no limit. */
guint job_size_read_limit(const char *text);

#endif
