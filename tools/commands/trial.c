/* taut-trial: the program that `taut doctor` measures. */
#include "tools/doctor/trial.h"

#include <string.h>

#include "runtime/record/clock.h"
#include "tools/commands/command.h"

/* The header's constructor would connect every `taut`, whatever its name. */
#define TAUT_MARKS_TYPES_ONLY
#include "runtime/include/taut.h"

enum { COMPUTE_NS = 30 * 1000 * 1000, STEPS = 100 * 1000 };

static void visit_region(void)
{
    const struct taut_marks *(*connect)(void) = dlsym(RTLD_DEFAULT, "taut_marks_connect");
    const struct taut_marks *marks = connect ? connect() : NULL;

    for (int i = 0; marks && i < TRIAL_VISITS; i++) {
        marks->begin(TAUT_MARK_REGION, TRIAL_REGION, strlen(TRIAL_REGION));
        marks->end(TAUT_MARK_REGION, TRIAL_REGION, strlen(TRIAL_REGION));
    }
}

static void compute(void)
{
    guint64 end = taut_clock_ns(CLOCK_THREAD_CPUTIME_ID) + COMPUTE_NS;

    while (taut_clock_ns(CLOCK_THREAD_CPUTIME_ID) < end)
        for (volatile int step = 0; step < STEPS; step++)
            continue;
}

/* These two calls take no handle, so they are the same in every ABI. */
static bool start_and_end_mpi(const char *library, GError **error)
{
    if (!dlopen(library, RTLD_NOW | RTLD_GLOBAL))
        return fail(error, "%s", dlerror());

    int (*init)(int *, char ***) = dlsym(RTLD_DEFAULT, "MPI_Init");
    int (*finalize)(void) = dlsym(RTLD_DEFAULT, "MPI_Finalize");

    return (init && finalize && init(NULL, NULL) == 0 && finalize() == 0) ||
           fail(error, "MPI_Init or MPI_Finalize failed");
}

static int run(char **words, GError **error)
{
    visit_region();
    if (g_strcmp0(*words, TRIAL_COMPUTE) == 0)
        compute();
    else if (*words)
        return !start_and_end_mpi(*words, error);
    return 0;
}

const struct command command_trial = {.name = "taut-trial", .run = run};
