/* `taut run`: a measurement without the Slurm plugin. */
#include <stdio.h>

#include "tools/commands/command.h"
#include "tools/commands/measuring.h"
#include "tools/finish/finishing.h"
#include "tools/step/owner.h"
#include "tools/step/results.h"

static char *spec, *chosen_dir;
static gboolean no_finish, no_clock;

static const GOptionEntry options[] = {
    {"experiment", 'e', 0, G_OPTION_ARG_FILENAME, &spec,
     "What to measure, as for --tau (default: the template 'default')", "SPEC"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &chosen_dir,
     "The results directory, new or empty (default: tau-DATE-TIME)", "DIR"},
    {"no-finish", 0, 0, G_OPTION_ARG_NONE, &no_finish,
     "Only record, and leave the rest to `taut finish DIR`", NULL},
    {"no-clock", 0, 0, G_OPTION_ARG_NONE, &no_clock,
     "Under Slurm, open no UDP port for comparing the nodes' clocks", NULL},
    {0},
};

static int measure(struct measurement *measurement, GError **error)
{
    g_autoptr(GError) trouble = NULL;
    const char *dir = measurement->dir;
    int status = measurement_run(measurement, error);

    step_mark_finished(dir, measurement->marker);
    if (measurement->wait_status == MEASUREMENT_NOT_STARTED)
        results_discard(dir);
    else if (no_finish)
        fprintf(stderr, "taut: for the results, run: taut finish %s\n", dir);
    else if (!finish_results(dir, &(struct finishing){.budgeted = true}, &trouble))
        measuring_warn("", &trouble);
    return status;
}

static int run(char **command, GError **error)
{
    g_auto(Measurement) measurement = {
        .experiment = measuring_resolve((struct spec_request){.spec = spec}, false, error),
        .command = command,
        .compares_clocks = !no_clock,
        .packs = !no_finish,
    };
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *name = g_date_time_format(now, "tau-%Y%m%d-%H%M%S");
    g_autoptr(GError) trouble = NULL;

    if (!measurement.experiment)
        return EXIT_USAGE;

    if (g_strcmp0(g_getenv("SLURM_PROCID"), "1") == 0)
        fputs("taut: each task will have results of its own; for one result, use `taut run -- srun "
              "...`\n",
              stderr);

    if (measurement_prepare(&measurement, chosen_dir, name, &trouble))
        return measure(&measurement, error);
    if (g_error_matches(trouble, TAUT_ERROR, TAUT_ERROR_USAGE)) {
        g_propagate_error(error, g_steal_pointer(&trouble));
        return EXIT_USAGE;
    }
    return measurement_forgo(&measurement, &trouble, error);
}

const struct command command_run = {
    .name = "run",
    .arguments = "[--] COMMAND [ARGUMENT]...",
    .summary = "Measure a command without the Slurm plugin",
    .details = "COMMAND is a program, or mpirun or srun with one. Its exit status is returned.\n\n"
               "Examples:\n"
               "  taut run -- mpirun -n 4 ./app\n"
               "  taut run -e trace,formats=paje -o results -- ./app\n",
    .options = options,
    .takes_command = true,
    .min_arguments = 1,
    .max_arguments = G_MAXINT,
    .run = run,
};
