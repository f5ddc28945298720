/* What the plugin and `taut hook` agree on. Both include it, so it needs libc alone. */
#ifndef TAUT_SPANK_PROTOCOL_H
#define TAUT_SPANK_PROTOCOL_H

#include <fcntl.h>
#include <stdint.h>

/* Only names that begin with SLURM_ reach the nodes under --export=NONE. */
#define STEP_ENV_SPEC "SLURM_TAU_SPEC"
#define STEP_ENV_SETTINGS "SLURM_TAU_SETTINGS" /* what SPEC meant at submission */
#define STEP_ENV_DIR "SLURM_TAU_DIR"           /* the results directory */
#define STEP_ENV_OWNER "SLURM_TAU_OWNER"       /* the step that finishes it: "4711.0" */
#define STEP_ENV_CLOCK "SLURM_TAU_CLOCK"       /* the responder's "PORT:TOKEN", in decimal */
#define STEP_ENV_OUTPUT "SLURM_TAU_OUTPUT"     /* the job's output file, or "" */
#define STEP_ENV_JOB_END "SLURM_TAU_JOB_END"   /* in seconds since the epoch, or 0 */
#define STEP_ENV_SIGNPOST "SLURM_TAU_SIGNPOST" /* heterogeneous steps only: see signpost.h */

#define STEP_BATCH "batch" /* in place of a step's number */

/* In the results directory until they are finished. Its owner locks the first byte. */
#define STEP_OWNER_FILE "record/owner"
#define STEP_OWNER_LOCK ((struct flock){.l_type = F_WRLCK, .l_start = 0, .l_len = 1})

/* One UDP datagram, which the responder sends back with `reference_ns` filled in. */
struct clock_probe {
    uint64_t token;
    uint64_t number;
    uint64_t reference_ns;
};

#endif
