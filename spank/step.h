/* A job step, and the beginning of its measurement in srun or in the batch script's process. */
#ifndef TAUT_SPANK_STEP_H
#define TAUT_SPANK_STEP_H

#include <slurm/spank.h>
#include <stdbool.h>
#include <stdint.h>

struct step {
    uint32_t job;
    bool is_batch;
    char name[32]; /* "4711.0" or "4711.batch" */
};

/* False for the steps that are never measured: the extern step and salloc's shell. */
bool step_identify(spank_t spank, struct step *step);

/* The environment that the tasks will get. */
char **step_environment(spank_t spank);
const char *step_getenv(spank_t spank, const char *name);
void step_setenv(spank_t spank, const char *name, const char *value);

/* Sets each NAME=VALUE of a list of strings that ends with an empty one. Overwrites the list. */
void step_set_variables(spank_t spank, char *variables);

/* Whether this step made its results directory, as opposed to joining another step's. */
bool step_is_owner(spank_t spank, const struct step *step);

/*
 * As the user: has the results directory made or joined, and sets the variables that name it. An
 * owner then holds its lock for the rest of this process's life. On failure the user has been told.
 */
bool step_begin(spank_t spank, const struct step *step, bool in_allocation);

#endif
