/* The variables through which a launcher (the plugin, or `taut run`) sets up the runtime. */
#ifndef TAUT_RECORD_ENVIRONMENT_H
#define TAUT_RECORD_ENVIRONMENT_H

/*
 * The flat settings: `key=value` items joined by `;`. Bytes of a value outside
 * [A-Za-z0-9._~/+-] are written %XX. Booleans are 0 or 1, sizes are bytes, times are nanoseconds,
 * "unlimited" is UINT64_MAX, and lists are joined by `+`. An item `env.NAME=value` is a variable
 * for the tasks.
 */
#define TAUT_ENV_SETTINGS "TAUT_SETTINGS"

/* The results directory, absolute. Its record/ must exist. Without it the runtime is inert. */
#define TAUT_ENV_DIR "TAUT_DIR"

/* The step's node-local directory, absolute. Whoever needs it first makes it, with mode 0700. */
#define TAUT_ENV_LIVE "TAUT_LIVE"

/* Optional: a suffix for the node files, for a step that joins another step's results. */
#define TAUT_ENV_PART "TAUT_PART"

/* With TAUT_PART, that step's TAUT_LIVE again: Hydra gives its ranks the first step's. */
#define TAUT_ENV_PART_LIVE "TAUT_PART_LIVE"

/* Optional: the rank of a process to which neither Slurm nor an MPI launcher gives one. */
#define TAUT_ENV_TASK "TAUT_TASK"

/*
 * Set by `taut run` alone: the Slurm step that it runs in, as "4711.0", or "". In every other step
 * the step's name is the part, and is added to the live directory after a `+`.
 */
#define TAUT_ENV_OUTER_STEP "TAUT_OUTER_STEP"

/* In the settings, the value of a key that is neither true (1) nor false (0), but auto. */
#define TAUT_SETTING_AUTO 2

#endif
