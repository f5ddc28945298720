/* What the plugin does in each of Slurm's processes. plugin.c dispatches to these. */
#ifndef TAUT_SPANK_CONTEXTS_H
#define TAUT_SPANK_CONTEXTS_H

#include <slurm/spank.h>
#include <stdbool.h>

#include "spank/step.h"

/* submit.c: srun, sbatch and salloc, as the user. Returns -1 to refuse the command. */
int submit_take_option(const char *spec);
void submit_freeze(void);

/* srun.c: srun, as the user. */
void srun_note_surroundings(void); /* before srun changes its own environment */
void srun_begin(spank_t spank);
void srun_finish(void);

/* stepd.c: slurmstepd, as root. */
void stepd_prepare(spank_t spank);
void stepd_task_init_privileged(spank_t spank);
void stepd_task_init(spank_t spank);
void stepd_task_exit(spank_t spank);

/* extern.c: the extern step's slurmstepd, as root. */
void extern_begin(spank_t spank);
void extern_end(spank_t spank);

/* task.c: a task's process before its exec, as the user. */
void task_inject(spank_t spank, const struct step *step, const char *live, bool first_on_node);

/* epilog.c: the job's epilog, as root. */
void epilog_rescue(spank_t spank);

#endif
