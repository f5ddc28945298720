/* `taut run`: a measurement without the Slurm plugin. */
#include <stdio.h>
#include <unistd.h>

#include "runtime/record/clock.h"
#include "runtime/record/environment.h"
#include "runtime/record/place.h"
#include "spank/preload.h"
#include "spank/protocol.h"
#include "spank/responder.h"
#include "tools/commands/command.h"
#include "tools/commands/finishing.h"
#include "tools/export/export.h"
#include "tools/installation.h"
#include "tools/pack/node.h"
#include "tools/pack/reserve.h"
#include "tools/step/child.h"
#include "tools/step/keeper.h"
#include "tools/step/launcher.h"
#include "tools/step/linkage.h"
#include "tools/step/owner.h"
#include "tools/step/results.h"
#include "tools/step/sweep.h"

enum { EXIT_USAGE = 2, NOT_STARTED = -1 };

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

/* For trouble that must not change the command's exit status. */
static void warn(const char *consequence, GError **error)
{
    fprintf(stderr, "taut: %s%s\n", consequence, (*error)->message);
    g_clear_error(error);
}

static char *create_results(struct experiment *experiment, char **command, char *key,
                            GError **error)
{
    g_autofree char *shown = results_describe_command(command);
    struct plan plan = {.step = "", .command = shown, .experiment = experiment, .live_key = key};
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *name = g_date_time_format(now, "tau-%Y%m%d-%H%M%S");

    linkage_inspect(command, false, &plan);

    char *dir = chosen_dir ? results_create_at(chosen_dir, &plan, error)
                           : results_create(name, &plan, "", error);

    g_free(plan.linked_program);
    return dir;
}

/* The command's environment, and the names in it that must reach every node. */
struct exports {
    GStrv environment;
    GPtrArray *names;
};

static void export_variable(struct exports *exports, const char *name, const char *value)
{
    exports->environment = g_environ_setenv(exports->environment, name, value, TRUE);
    g_ptr_array_add(exports->names, (char *)name);
}

static void export_runtime(struct exports *exports, const struct experiment *experiment,
                           const char *library, const char *dir, const char *key)
{
    g_autofree char *settings = experiment_to_settings(experiment);
    g_autofree char *live = sweep_live_path(key);
    char step[TAUT_STEP_NAME_SIZE];
    GHashTableIter variables;
    gpointer name, value;

    g_hash_table_iter_init(&variables, experiment->env);
    while (g_hash_table_iter_next(&variables, &name, &value))
        export_variable(exports, name, value);

    g_autofree char *preload =
        preload_list(library, g_environ_getenv(exports->environment, "LD_PRELOAD"));

    export_variable(exports, "LD_PRELOAD", preload);
    export_variable(exports, TAUT_ENV_SETTINGS, settings);
    export_variable(exports, TAUT_ENV_DIR, dir);
    export_variable(exports, TAUT_ENV_LIVE, live);
    taut_place_step(step, environ);
    export_variable(exports, TAUT_ENV_OUTER_STEP, step);
    exports->environment = g_environ_setenv(exports->environment, TAUT_ENV_TASK, "0", TRUE);
}

/* Inside a measured step, this measurement takes over. */
static void take_over(const char *program)
{
    char address[RESPONDER_ADDRESS_SIZE];

    g_unsetenv(TAUT_ENV_PART);
    g_unsetenv(TAUT_ENV_OUTER_STEP);
    g_unsetenv(STEP_ENV_DIR);
    g_unsetenv(STEP_ENV_CLOCK);
    if (!no_clock && (g_getenv("SLURM_JOB_ID") || launcher_is_srun(program)) &&
        responder_start(address))
        g_setenv(STEP_ENV_CLOCK, address, TRUE);
}

static int launch(const struct experiment *experiment, const char *dir, const char *key,
                  char **typed, int *wait_status, GError **error)
{
    g_auto(GStrv) command = g_strdupv(typed);
    g_autofree char *library = installation_path(PRELOAD_PATH);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GError) trouble = NULL;

    take_over(command[0]);

    struct exports exports = {g_get_environ(), names};

    export_runtime(&exports, experiment, library, dir, key);
    if (!launcher_forward(names, library, &command, &exports.environment, &trouble))
        warn("", &trouble);

    struct keepers keepers = keepers_offer(key, &exports.environment);
    int status = child_run(command, exports.environment, wait_status, error);

    keepers_dismiss(keepers);
    keepers_forget(dir);
    g_strfreev(exports.environment);
    return status;
}

static void collect(const char *dir, const char *key, int wait_status)
{
    const struct taut_task_end end = {TAUT_TASK_COMMAND, wait_status,
                                      taut_clock_ns(CLOCK_MONOTONIC)};
    g_autoptr(GError) trouble = NULL;
    bool others_are_done = sweep_other_nodes(dir, key, false);

    if (!sweep_node(dir, key, &end, &trouble))
        warn("", &trouble);
    if (others_are_done && !no_finish && !reserve_is_spent(dir))
        node_pack_all(dir, NULL);
    reserve_remove(dir);
}

static int measure(const struct experiment *experiment, const char *dir, const char *key,
                   int marker, char **command, GError **error)
{
    g_autoptr(GError) trouble = NULL;
    int wait_status = NOT_STARTED;

    step_own(marker);

    int status = launch(experiment, dir, key, command, &wait_status, error);

    if (wait_status != NOT_STARTED)
        collect(dir, key, wait_status);
    step_mark_finished(dir, marker);
    if (wait_status == NOT_STARTED)
        results_discard(dir);
    else if (no_finish)
        fprintf(stderr, "taut: for the results, run: taut finish %s\n", dir);
    else if (!finish_results(dir, &(struct finishing){.budgeted = true}, &trouble))
        warn("", &trouble);
    return status;
}

static int run(char **command, GError **error)
{
    g_autoptr(Experiment) experiment = experiment_resolve(spec, export_names(), error);
    g_autoptr(GError) trouble = NULL;

    if (!experiment)
        return EXIT_USAGE;

    if (g_strcmp0(g_getenv("SLURM_PROCID"), "1") == 0)
        fputs("taut: each task will have results of its own; for one result, use `taut run -- srun "
              "...`\n",
              stderr);

    /* Random, since every node makes the live directory in a place that all users share. */
    g_autofree char *key = g_uuid_string_random();
    g_autofree char *dir = create_results(experiment, command, key, &trouble);
    int marker = dir ? step_mark_unfinished(dir, &trouble) : -1;

    if (marker >= 0)
        return measure(experiment, dir, key, marker, command, error);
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
