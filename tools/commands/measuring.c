#include "tools/commands/measuring.h"

#include <stdio.h>
#include <unistd.h>

#include "runtime/record/clock.h"
#include "runtime/record/environment.h"
#include "runtime/record/place.h"
#include "spank/preload.h"
#include "spank/protocol.h"
#include "spank/responder.h"
#include "tools/commands/command.h"
#include "tools/export/export.h"
#include "tools/installation.h"
#include "tools/pack/reserve.h"
#include "tools/step/child.h"
#include "tools/step/keeper.h"
#include "tools/step/launcher.h"
#include "tools/step/linkage.h"
#include "tools/step/owner.h"
#include "tools/step/results.h"
#include "tools/step/sweep.h"

void measuring_warn(const char *consequence, GError **error)
{
    fprintf(stderr, "taut: %s%s\n", consequence, (*error)->message);
    g_clear_error(error);
}

struct experiment *measuring_resolve(struct spec_request request, bool is_quiet, GError **error)
{
    g_autoptr(GPtrArray) remarks = request.remarks = g_ptr_array_new_with_free_func(g_free);

    request.environment = environ;

    struct experiment *experiment = spec_resolve_request(&request, export_names(), error);

    if (!is_quiet)
        command_tell(remarks);
    return experiment;
}

bool measurement_prepare(struct measurement *measurement, const char *dir, const char *name,
                         GError **error)
{
    g_autofree char *shown = results_describe_command(measurement->command);
    /* Random, since every node makes the live directory in a place that all users share. */
    struct plan plan = {.step = "",
                        .command = shown,
                        .experiment = measurement->experiment,
                        .live_key = measurement->key = g_uuid_string_random()};

    linkage_inspect(measurement->command, false, &plan);
    measurement->dir =
        dir ? results_create_at(dir, &plan, error) : results_create(name, &plan, "", error);
    g_free(plan.linked_program);
    measurement->marker = measurement->dir ? step_mark_unfinished(measurement->dir, error) : -1;
    if (measurement->marker >= 0)
        step_own(measurement->marker);
    return measurement->marker >= 0;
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

static void export_runtime(struct exports *exports, const struct measurement *measurement,
                           const char *library)
{
    const struct experiment *experiment = measurement->experiment;
    g_autofree char *settings = experiment_to_settings(experiment);
    g_autofree char *live = sweep_live_path(measurement->key);
    char step[TAUT_STEP_NAME_SIZE];
    GHashTableIter variables;
    gpointer name, value;

    g_hash_table_iter_init(&variables, experiment->env);
    while (g_hash_table_iter_next(&variables, &name, &value))
        export_variable(exports, name, value);

    g_autofree char *preload =
        preload_list(library, settings, g_environ_getenv(exports->environment, "LD_PRELOAD"));

    export_variable(exports, "LD_PRELOAD", preload);
    export_variable(exports, TAUT_ENV_SETTINGS, settings);
    export_variable(exports, TAUT_ENV_DIR, measurement->dir);
    export_variable(exports, TAUT_ENV_LIVE, live);
    taut_place_step(step, environ);
    if (!measurement->is_one_rank)
        export_variable(exports, TAUT_ENV_OUTER_STEP, step);
    exports->environment = g_environ_setenv(exports->environment, TAUT_ENV_TASK, "0", TRUE);
}

/* Inside a measured step, this measurement takes over. */
static void take_over(const struct measurement *measurement)
{
    char address[RESPONDER_ADDRESS_SIZE];

    g_unsetenv(TAUT_ENV_PART);
    g_unsetenv(TAUT_ENV_OUTER_STEP);
    g_unsetenv(STEP_ENV_DIR);
    g_unsetenv(STEP_ENV_CLOCK);
    if (measurement->compares_clocks &&
        (g_getenv("SLURM_JOB_ID") || launcher_is_srun(measurement->command[0])) &&
        responder_start(address))
        g_setenv(STEP_ENV_CLOCK, address, TRUE);
}

static int launch(struct measurement *measurement, GError **error)
{
    g_auto(GStrv) command = g_strdupv(measurement->command);
    g_autofree char *library = installation_path(PRELOAD_PATH);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GError) trouble = NULL;
    int status;

    take_over(measurement);

    struct exports exports = {g_get_environ(), names};

    export_runtime(&exports, measurement, library);
    if (measurement->is_one_rank) {
        status = child_run(command, exports.environment, &measurement->wait_status, error);
    } else {
        if (!launcher_forward(names, library, &command, &exports.environment, &trouble))
            measuring_warn("", &trouble);

        struct keepers keepers = keepers_offer(measurement->key, &exports.environment);

        status = child_run(command, exports.environment, &measurement->wait_status, error);
        keepers_dismiss(keepers);
        keepers_forget(measurement->dir);
    }
    g_strfreev(exports.environment);
    return status;
}

static void collect(const struct measurement *measurement)
{
    const char *dir = measurement->dir;
    int task = measurement->is_one_rank ? taut_number_of(g_getenv("SLURM_PROCID")) : -1;
    const struct taut_task_end end = {task < 0 ? TAUT_TASK_COMMAND : task, measurement->wait_status,
                                      taut_clock_ns(CLOCK_MONOTONIC)};
    g_autoptr(GError) trouble = NULL;
    bool others_are_done = sweep_other_nodes(dir, measurement->key, false);

    if (!sweep_node(dir, measurement->key, &end, &trouble))
        measuring_warn("", &trouble);
    if (others_are_done && measurement->packs && !reserve_is_spent(dir))
        sweep_pack(dir, measurement->key);
    reserve_remove(dir);
}

int measurement_run(struct measurement *measurement, GError **error)
{
    measurement->wait_status = MEASUREMENT_NOT_STARTED;

    int status = launch(measurement, error);

    if (measurement->wait_status != MEASUREMENT_NOT_STARTED)
        collect(measurement);
    return status;
}

int measurement_forgo(struct measurement *measurement, GError **cause, GError **error)
{
    measuring_warn("the command runs unmeasured: ", cause);
    return child_run(measurement->command, environ, &measurement->wait_status, error);
}

void measurement_clear(struct measurement *measurement)
{
    g_clear_pointer(&measurement->experiment, experiment_free);
    g_clear_pointer(&measurement->dir, g_free);
    g_clear_pointer(&measurement->key, g_free);
}
