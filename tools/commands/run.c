/* `taut run`: a measurement without the Slurm plugin. */
#include <stdio.h>
#include <unistd.h>

#include "runtime/record/clock.h"
#include "runtime/record/environment.h"
#include "spank/preload.h"
#include "spank/protocol.h"
#include "tools/commands/command.h"
#include "tools/commands/finishing.h"
#include "tools/export/export.h"
#include "tools/installation.h"
#include "tools/pack/node.h"
#include "tools/step/child.h"
#include "tools/step/launcher.h"
#include "tools/step/owner.h"
#include "tools/step/results.h"
#include "tools/step/tree.h"

enum { EXIT_USAGE = 2, NOT_STARTED = -1 };

static char *spec, *chosen_dir;
static gboolean no_finish;

static const GOptionEntry options[] = {
    {"experiment", 'e', 0, G_OPTION_ARG_FILENAME, &spec,
     "What to measure, as for --tau (default: the template 'default')", "SPEC"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &chosen_dir,
     "The results directory, new or empty (default: tau-DATE-TIME)", "DIR"},
    {"no-finish", 0, 0, G_OPTION_ARG_NONE, &no_finish,
     "Only record, and leave the rest to `taut finish DIR`", NULL},
    {0},
};

/* For trouble that must not change the command's exit status. */
static void warn(const char *consequence, GError **error)
{
    fprintf(stderr, "taut: %s%s\n", consequence, (*error)->message);
    g_clear_error(error);
}

static char *create_results(struct experiment *experiment, char **command, GError **error)
{
    g_autofree char *shown = results_describe_command(command);
    const struct plan plan = {.step = "", .command = shown, .experiment = experiment};
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *name = g_date_time_format(now, "tau-%Y%m%d-%H%M%S");

    return chosen_dir ? results_create_at(chosen_dir, &plan, error)
                      : results_create(name, &plan, "", error);
}

static void export_variable(GStrv *environment, GPtrArray *names, const char *name,
                            const char *value)
{
    *environment = g_environ_setenv(*environment, name, value, TRUE);
    g_ptr_array_add(names, (char *)name);
}

static GStrv prepare_launch(const struct experiment *experiment, const struct node_place *place,
                            GStrv command)
{
    GStrv environment = g_get_environ();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autofree char *settings = experiment_to_settings(experiment);
    g_autofree char *library = installation_path(PRELOAD_PATH);
    g_autoptr(GError) error = NULL;
    GHashTableIter variables;
    gpointer name, value;

    g_hash_table_iter_init(&variables, experiment->env);
    while (g_hash_table_iter_next(&variables, &name, &value))
        export_variable(&environment, names, name, value);

    g_autofree char *preload = preload_list(library, g_environ_getenv(environment, "LD_PRELOAD"));

    export_variable(&environment, names, "LD_PRELOAD", preload);
    export_variable(&environment, names, TAUT_ENV_SETTINGS, settings);
    export_variable(&environment, names, TAUT_ENV_DIR, place->dir);
    export_variable(&environment, names, TAUT_ENV_LIVE, place->live);
    environment = g_environ_setenv(environment, TAUT_ENV_TASK, "0", TRUE);
    /* Inside a measured step, this measurement takes over. */
    environment = g_environ_unsetenv(environment, TAUT_ENV_PART);
    environment = g_environ_unsetenv(environment, STEP_ENV_DIR);

    launcher_keep_preload(library, command);
    if (!launcher_forward(names, command, &environment, &error))
        warn("", &error);
    return environment;
}

static bool collect(const struct node_place *place, int wait_status, GError **error)
{
    const struct taut_task_end end = {0, wait_status, taut_clock_ns(CLOCK_MONOTONIC)};

    if (!node_save(place, &end, 1, error))
        return false;
    if (no_finish) {
        fprintf(stderr, "taut: for the results, run: taut finish %s\n", place->dir);
        return true;
    }
    return node_pack_all(place->dir, error);
}

static int measure(const struct experiment *experiment, const struct node_place *place, int marker,
                   GStrv command, GError **error)
{
    g_auto(GStrv) environment = prepare_launch(experiment, place, command);
    g_autoptr(GError) trouble = NULL;
    int wait_status = NOT_STARTED;

    step_own(marker);

    int status = child_run(command, environment, &wait_status, error);

    if (wait_status != NOT_STARTED && !collect(place, wait_status, &trouble))
        warn("", &trouble);
    tree_remove(place->live);
    step_mark_finished(place->dir, marker);
    if (wait_status == NOT_STARTED)
        results_discard(place->dir);
    else if (!no_finish &&
             !finish_results(place->dir, &(struct finishing){.budgeted = true}, &trouble))
        warn("", &trouble);
    return status;
}

static int run(char **command, GError **error)
{
    g_autoptr(Experiment) experiment = experiment_resolve(spec, export_names(), error);
    g_autoptr(GError) trouble = NULL;

    if (!experiment)
        return EXIT_USAGE;

    g_autofree char *dir = create_results(experiment, command, &trouble);
    int marker = dir ? step_mark_unfinished(dir, &trouble) : -1;

    if (marker >= 0) {
        /* Every node makes this directory in a place that all users share. */
        g_autofree char *secret = g_uuid_string_random();
        g_autofree char *live = g_strconcat("/dev/shm/taut-", secret, NULL);

        return measure(experiment, &(struct node_place){dir, live, NULL}, marker, command, error);
    }
    if (g_error_matches(trouble, TAUT_ERROR, TAUT_ERROR_USAGE)) {
        g_propagate_error(error, g_steal_pointer(&trouble));
        return EXIT_USAGE;
    }
    warn("the command runs unmeasured: ", &trouble);
    return child_run(command, environ, &(int){0}, error);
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
