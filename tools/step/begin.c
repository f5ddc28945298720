/* The phase before a step's tasks are launched. */
#include <stdio.h>
#include <string.h>

#include "spank/protocol.h"
#include "tools/step/job.h"
#include "tools/step/launcher.h"
#include "tools/step/linkage.h"
#include "tools/step/phases.h"
#include "tools/step/results.h"

static void print_variable(const char *name, const char *value)
{
    printf("%s=%s%c", name, value, '\0');
}

/* A measured batch step passes on what it has learnt, which spares the controller. */
static struct job describe_job(const struct launch *launch, const char *id, bool in_measured_batch)
{
    const char *output_file = g_getenv(STEP_ENV_OUTPUT);
    const char *end = g_getenv(in_measured_batch ? STEP_ENV_JOB_END : "SLURM_JOB_END_TIME");
    bool is_batch = g_str_has_suffix(launch->step, STEP_BATCH);
    bool knows_output = output_file && (is_batch || in_measured_batch);

    if (!launch->in_allocation)
        return (struct job){g_strdup(""), 0};
    if (knows_output && end)
        return (struct job){g_strdup(output_file), g_ascii_strtoll(end, NULL, 10)};

    struct job job = job_ask(id);

    if (knows_output) {
        g_free(job.output_file);
        job.output_file = g_strdup(output_file);
    }
    return job;
}

bool phase_begin(const struct launch *launch, GError **error)
{
    g_autofree char *id = g_strndup(launch->step, strcspn(launch->step, "."));
    g_autofree char *batch_step = g_strconcat(id, "." STEP_BATCH, NULL);
    bool in_measured_batch = strcmp(phase_getenv(STEP_ENV_OWNER), batch_step) == 0;
    bool is_launcher = launch->command[0] && launcher_is_daemon(launch->command[0]);
    bool is_batch = strcmp(launch->step, batch_step) == 0;

    /* The ranks on the batch host are the batch step's children, and the rest belong with them. */
    if (is_launcher && in_measured_batch) {
        print_variable(STEP_ENV_OWNER, batch_step);
        return true;
    }

    g_autoptr(Experiment) experiment =
        experiment_from_settings(phase_getenv(STEP_ENV_SETTINGS), error);

    if (!experiment)
        return false;

    struct job job = describe_job(launch, id, in_measured_batch);
    g_autofree char *output_file = job.output_file;
    g_autofree char *end = g_strdup_printf("%" G_GINT64_FORMAT, job.end);
    g_autofree char *name = g_strconcat("tau-", launch->step, NULL);
    g_autofree char *command = is_batch      ? g_strdup(phase_getenv("SLURM_JOB_NAME"))
                               : is_launcher ? g_strdup("mpirun")
                                             : results_describe_command(launch->command);
    struct plan plan = {
        .step = (char *)launch->step,
        .command = command,
        .nodes = is_batch ? 0 : launch->nodes,
        .tasks = is_batch || is_launcher ? 0 : launch->tasks,
        .experiment = experiment,
    };

    /* Slurm counts one component of a heterogeneous step for the plugin, and all for the tasks. */
    if (g_getenv(STEP_ENV_SIGNPOST)) {
        plan.nodes = g_ascii_strtoull(phase_getenv("SLURM_NNODES"), NULL, 10);
        plan.tasks = g_ascii_strtoull(phase_getenv("SLURM_NTASKS"), NULL, 10);
    }

    if (!is_launcher)
        linkage_inspect(launch->command, is_batch, &plan);

    g_autofree char *dir = results_create(name, &plan, output_file, error);

    g_free(plan.linked_program);
    if (!dir)
        return false;
    print_variable(STEP_ENV_DIR, dir);
    print_variable(STEP_ENV_OWNER, launch->step);
    print_variable(STEP_ENV_JOB_END, end);
    return true;
}
