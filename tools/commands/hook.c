/* `taut hook`: the plugin's way into the phases of tools/step/phases.h. */
#include <stdio.h>
#include <string.h>

#include "tools/commands/command.h"
#include "tools/commands/finish.h"
#include "tools/finish/crew.h"
#include "tools/step/keeper.h"
#include "tools/step/phases.h"
#include "tools/step/sweep.h"
#include "tools/tree.h"

/* Finishing stops at this share of the time that the plugin allows, to leave time for saying so. */
#define USABLE_SHARE 0.9

static gint64 number(const char *text)
{
    return g_ascii_strtoll(text, NULL, 10);
}

static bool begin(char **arguments, G_GNUC_UNUSED gint64 deadline, GError **error)
{
    const struct launch launch = {arguments[0], number(arguments[1]), number(arguments[2]),
                                  number(arguments[3]), arguments + 4};

    if (phase_begin(&launch, error))
        return true;
    g_prefix_error(error, "step %s runs unmeasured: ", launch.step);
    return false;
}

static bool start(char **arguments, G_GNUC_UNUSED gint64 deadline, GError **error)
{
    return phase_start(number(arguments[0]), arguments[1], error);
}

static bool node(char **arguments, G_GNUC_UNUSED gint64 deadline, GError **error)
{
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(struct taut_task_end));

    for (char **text = arguments + 1; *text; text++) {
        g_auto(GStrv) fields = g_strsplit(*text, ":", -1);

        if (g_strv_length(fields) != 3)
            return fail(error, "'%s' is not TASK:STATUS:NANOSECONDS", *text);

        struct taut_task_end end = {number(fields[0]), number(fields[1]), number(fields[2])};

        g_array_append_val(ends, end);
    }
    return phase_node(arguments[0], ends, error);
}

/* Its message says what to do, so srun is left to speak only of a phase that was cut short. */
static bool final(G_GNUC_UNUSED char **arguments, gint64 deadline, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GError) trouble = NULL;

    if (!phase_final(deadline, &trouble))
        fprintf(stderr, "taut: %s\n", trouble->message);
    return true;
}

static bool batch(char **arguments, gint64 deadline, GError **error)
{
    return phase_batch(arguments[0], deadline, error);
}

static bool rescue(char **arguments, gint64 deadline, G_GNUC_UNUSED GError **error)
{
    phase_rescue(arguments[0], number(arguments[1]), deadline);
    return true;
}

static bool sweep(char **arguments, G_GNUC_UNUSED gint64 deadline, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GPtrArray) entries = tree_list(arguments[0]);

    for (guint i = 0; i < entries->len; i++)
        tree_remove(entries->pdata[i]);
    return true;
}

static bool enlist(G_GNUC_UNUSED char **arguments, gint64 deadline, G_GNUC_UNUSED GError **error)
{
    keepers_enlist(deadline);
    return true;
}

/* It becomes part of a path that is removed. */
static bool check_key(const char *key, GError **error)
{
    return g_uuid_string_is_valid(key) || fail(error, "'%s' is not the key of a run", key);
}

static bool keep(char **arguments, G_GNUC_UNUSED gint64 deadline, GError **error)
{
    return check_key(arguments[1], error) &&
           keeper_keep(arguments[0], arguments[1], arguments[2], error);
}

static bool collect(char **arguments, G_GNUC_UNUSED gint64 deadline, GError **error)
{
    return check_key(arguments[1], error) &&
           (sweep_steps_run(arguments[1]) ||
            sweep_steps(arguments[0], arguments[1], NULL, 0, error));
}

static bool job(char **arguments, G_GNUC_UNUSED gint64 deadline, GError **error)
{
    return finish_supervise(arguments[0], error);
}

static bool finish(char **arguments, G_GNUC_UNUSED gint64 deadline, GError **error)
{
    return finish_as_job(arguments[0], error);
}

static bool part(char **arguments, G_GNUC_UNUSED gint64 deadline, GError **error)
{
    return crew_work(arguments, error);
}

static const struct {
    const char *name;
    guint min_arguments;
    bool (*run)(char **arguments, gint64 deadline, GError **error);
} phases[] = {
    {"begin", 4, begin}, {"start", 2, start},     {"node", 1, node},   {"final", 0, final},
    {"batch", 1, batch}, {"rescue", 2, rescue},   {"sweep", 1, sweep}, {"enlist", 0, enlist},
    {"keep", 3, keep},   {"collect", 2, collect}, {"job", 1, job},     {"finish", 1, finish},
    {"part", 5, part},
};

static int run(char **arguments, GError **error)
{
    gint64 deadline =
        g_get_monotonic_time() + (gint64)(number(arguments[1]) * USABLE_SHARE * G_USEC_PER_SEC);

    for (size_t i = 0; i < G_N_ELEMENTS(phases); i++)
        if (strcmp(arguments[0], phases[i].name) == 0 &&
            g_strv_length(arguments + 2) >= phases[i].min_arguments)
            return phases[i].run(arguments + 2, deadline, error) ? 0 : 1;
    fail(error, "no phase '%s' takes these arguments; see `taut hook --help`", arguments[0]);
    return EXIT_USAGE;
}

const struct command command_hook = {
    .name = "hook",
    .arguments = "PHASE SECONDS [ARGUMENT]...",
    .summary = "Run one phase of a measured step, for the Slurm plugin",
    .details = "Phases, and their arguments:\n"
               "  begin   STEP NODES TASKS IN_ALLOCATION [COMMAND]...\n"
               "  start   TASK PROGRAM\n"
               "  node    STEP_LIVE_DIR [TASK:STATUS:NANOSECONDS]...\n"
               "  final\n"
               "  batch   STEP_LIVE_DIR\n"
               "  rescue  JOB_LIVE_DIR OWNERS_FINISH\n"
               "  sweep   JOB_LIVE_DIR\n"
               "For `taut run`, without the plugin:\n"
               "  enlist\n"
               "  keep    DIR KEY CLOCK\n"
               "  collect DIR KEY\n"
               "In the job of `taut finish --submit`:\n"
               "  job     DIR\n"
               "  finish  DIR\n"
               "  part    FORMAT DIR FOLDER COUNT ROUND\n",
    .takes_command = true,
    .internal = true,
    .min_arguments = 2,
    .max_arguments = G_MAXINT,
    .run = run,
};
