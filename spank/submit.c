/* The option in srun, sbatch and salloc: checking SPEC, and freezing what it means. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/record/environment.h"
#include "spank/config.h"
#include "spank/contexts.h"
#include "spank/helper.h"
#include "spank/preload.h"
#include "spank/protocol.h"
#include "spank/signpost.h"

/* The last value of the option counts. `settings` is "" when nothing is to be measured. */
static char *chosen_spec;
static char settings[65536];

/* Slurm passes a bare --tau in three ways. */
static const char *normalise(const char *spec)
{
    return !spec || strcmp(spec, "(null)") == 0 ? "" : spec;
}

/*
 * Within a job, srun takes a SPEC to mean what it meant at submission. sbatch and salloc do so
 * only for an inherited option, which Slurm presents first.
 */
static const char *frozen_settings(const char *spec)
{
    const char *frozen_spec = getenv(STEP_ENV_SPEC);
    bool may_reuse = spank_context() == S_CTX_LOCAL || !chosen_spec;

    return may_reuse && frozen_spec && strcmp(frozen_spec, spec) == 0 ? getenv(STEP_ENV_SETTINGS)
                                                                      : NULL;
}

/* A batch script may set these after its settings were frozen. */
static bool has_tau_variable(void)
{
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "TAU_", strlen("TAU_")) == 0)
            return true;
    return false;
}

static bool resolve(const char *spec)
{
    const char *frozen = frozen_settings(spec), *typed = *spec ? spec : NULL;
    const struct helper helper = {
        .seconds = config.timeout,
        .environment = environ,
        .output = settings,
        .output_size = sizeof settings,
    };

    if (config.fault[0]) {
        slurm_error("taut: %s", config.fault);
        return false;
    }
    if (frozen && !has_tau_variable() && strlen(frozen) < sizeof settings)
        memcpy(settings, frozen, strlen(frozen) + 1);
    else if (!helper_run(&helper, "bin/taut",
                         frozen ? (const char *[]){"resolve", "--frozen", "--", typed, NULL}
                                : (const char *[]){"resolve", "--", typed, NULL}))
        return false;
    settings[strcspn(settings, "\n")] = '\0';
    return settings[0] != '\0';
}

int submit_take_option(const char *spec)
{
    spec = normalise(spec);
    if (strcmp(spec, "off") == 0)
        settings[0] = '\0';
    else if (!resolve(spec))
        return -1;
    free(chosen_spec);
    chosen_spec = strdup(spec);
    return chosen_spec ? 0 : -1;
}

static void unset_all(const char *const *names)
{
    while (*names)
        unsetenv(*names++);
}

static void remove_inherited_runtime(void)
{
    char *others = preload_list(NULL, NULL, getenv("LD_PRELOAD"));

    if (others && *others)
        setenv("LD_PRELOAD", others, 1);
    else if (others)
        unsetenv("LD_PRELOAD");
    free(others);
    unset_all((const char *[]){TAUT_ENV_SETTINGS, TAUT_ENV_DIR, TAUT_ENV_LIVE, TAUT_ENV_PART,
                               TAUT_ENV_PART_LIVE, TAUT_ENV_TASK, TAUT_ENV_OUTER_STEP,
                               STEP_ENV_CLOCK, NULL});
}

/* Slurm calls this once for each component of a heterogeneous step. */
void submit_freeze(void)
{
    static int components;

    unsetenv(STEP_ENV_SIGNPOST);
    /* What a measured step launches must not write into that step's files. */
    if (chosen_spec || getenv(STEP_ENV_DIR))
        remove_inherited_runtime();
    if (!settings[0] || spank_context() == S_CTX_ALLOCATOR)
        unset_all((const char *[]){STEP_ENV_SPEC, STEP_ENV_SETTINGS, STEP_ENV_DIR, STEP_ENV_OWNER,
                                   STEP_ENV_OUTPUT, STEP_ENV_JOB_END, NULL});
    components++;
    if (!chosen_spec || !settings[0])
        return;
    setenv(STEP_ENV_SPEC, chosen_spec, 1);
    setenv(STEP_ENV_SETTINGS, settings, 1);
    if (components > 1 && spank_context() == S_CTX_LOCAL)
        signpost_name();
}
