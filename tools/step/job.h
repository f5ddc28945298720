/* What Slurm knows of a job and tells no plugin. */
#ifndef TAUT_STEP_JOB_H
#define TAUT_STEP_JOB_H

#include <glib.h>

struct job {
    char *output_file; /* "" if it has none */
    gint64 end;        /* of its time limit, in seconds since the epoch; 0 if there is none */
};

/* Asks the controller once. What it does not answer promptly is taken to be absent. */
struct job job_ask(const char *id);

#endif
