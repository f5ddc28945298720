/* tau_exec, tau_python and tauex: `taut run` for one rank, ending in TAU's files. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/record/environment.h"
#include "tools/commands/command.h"
#include "tools/commands/tau/flags.h"
#include "tools/commands/tau/pending.h"
#include "tools/commands/tau/watcher.h"
#include "tools/experiment/files.h"
#include "tools/experiment/keys.h"
#include "tools/experiment/tau_variables.h"
#include "tools/texts.h"

/* TAU's defaults. Inside a measured step, what that step measures stays on. */
#define FILE_DEFAULTS "name=tau_exec,formats=profile,tau_callpath=1,tau_matrix=false,"
#define PROBE_DEFAULTS "trace=false,sampling=false,footprint=false,mpi_queries=true,"
#define WHOLE_TRACE                                                                                \
    "fold_polls=false,rank_budget=unlimited,step_budget=unlimited,viewer_calls=unlimited,"         \
    "ranks=all,start=0,duration=unlimited"

enum { CONFIGURATION_MAX = 1024 * 1024 };

/* NAME=VALUE, also as a shell has it: after `export`, in quotes, or before a comment. */
static bool take_setting(const char *line)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "^(?:export\\s+)?(TAU_\\w+|PROFILEDIR|TRACEDIR)\\s*=\\s*([\"']?)(.*?)\\2(?:\\s+#.*)?$",
        line, G_REGEX_RAW | G_REGEX_CASELESS, 0);

    if (g_strv_length(parts) < 4)
        return false;

    g_autofree char *name = g_ascii_strup(parts[1], -1);

    return g_setenv(name, parts[3], TRUE);
}

/* As in TAU, the file's lines win over the environment. */
static void read_configuration(GPtrArray *remarks)
{
    const char *named = g_getenv("TAU_CONF"), *path = named && *named ? named : "tau.conf";
    g_autoptr(GError) trouble = NULL;
    g_autofree char *text = path == named || access(path, F_OK) == 0
                                ? files_read(path, CONFIGURATION_MAX, &(size_t){0}, &trouble)
                                : NULL;

    g_auto(GStrv) lines = g_strsplit_set(text ? text + texts_mark_length(text) : "", "\r\n", -1);

    if (trouble)
        g_ptr_array_add(remarks, g_strdup(trouble->message));
    for (char **line = lines; *line; line++) {
        if (!*g_strstrip(*line) || **line == '#' || take_setting(*line))
            continue;

        g_autofree char *shown = g_strescape(*line, "\"");

        g_ptr_array_add(
            remarks,
            g_strdup_printf("%s: '%.80s' sets no variable of TAU's, and is ignored", path, shown));
    }
}

static struct experiment *resolve(const struct flags *flags, bool is_quiet, GError **error)
{
    const char *frozen = g_getenv(TAUT_ENV_DIR) ? g_getenv(TAUT_ENV_SETTINGS) : NULL;
    bool traces = tau_variable_is_on(g_getenv("TAU_TRACE"));
    g_autofree char *spec = flags_spec(flags);
    g_autofree char *defaults =
        g_strconcat(FILE_DEFAULTS, frozen ? "" : PROBE_DEFAULTS, traces ? WHOLE_TRACE : "", NULL);

    if (traces && !*(g_getenv("TAU_PROFILE") ?: ""))
        g_setenv("TAU_PROFILE", "0", TRUE);
    if (!is_quiet)
        command_tell(flags->remarks);
    return measuring_resolve(
        (struct spec_request){.spec = spec, .frozen = frozen, .defaults = defaults}, is_quiet,
        error);
}

static void show_settings(FILE *out, const struct measurement *measurement)
{
    g_autofree char *command = g_strjoinv(" ", measurement->command);
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "taut: the command is: %s\n", command);
    for (const struct key *key = NULL; (key = keys_next(key, KEY_IN_SETTINGS | KEY_IN_SPEC));) {
        g_autofree char *value = value_show(key->type, key_field(key, measurement->experiment));

        g_string_append_printf(text, "  %s: %s\n", key->name, value);
    }
    fputs(text->str, out);
}

/* Launchers tell a signal from a status. The program has dumped its core, and we must not. */
static void die_like(int wait_status)
{
    sigset_t fatal;

    if (wait_status == MEASUREMENT_NOT_STARTED || !WIFSIGNALED(wait_status))
        return;
    prctl(PR_SET_DUMPABLE, 0);
    signal(WTERMSIG(wait_status), SIG_DFL);
    sigemptyset(&fatal);
    sigaddset(&fatal, WTERMSIG(wait_status));
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    raise(WTERMSIG(wait_status));
}

static int measure(struct measurement *measurement, const struct launched_rank *rank,
                   GError **error)
{
    g_autofree char *step_dir = g_strdup(g_getenv(TAUT_ENV_DIR));
    g_autoptr(GError) trouble = NULL;

    if (!pending_prepare(measurement, rank, &trouble))
        return measurement_forgo(measurement, &trouble, error);

    pid_t watcher = watcher_start(measurement->dir, rank);
    int status = measurement_run(measurement, error);

    if (step_dir && !pending_copy_to_step(measurement, step_dir, &trouble))
        measuring_warn("the step's own results will lack this rank: ", &trouble);
    pending_conclude(measurement, rank);
    watcher_dismiss(watcher);
    return status;
}

static int run_as(enum dialect dialect, char **words, GError **error)
{
    struct launched_rank rank = launched_rank_find();
    g_auto(Flags) flags;

    if (!flags_parse(&flags, dialect, words, error))
        return EXIT_USAGE;
    if (flags.wants_help) {
        g_autofree char *help = flags_help(dialect);

        return fputs(help, stdout) < 0;
    }
    read_configuration(flags.remarks);

    g_auto(Measurement) measurement = {
        .experiment = resolve(&flags, rank.rank > 0, error),
        .command = (char **)flags.command->pdata,
        .is_one_rank = rank.has_launcher,
    };

    if (!measurement.experiment)
        return EXIT_USAGE;
    if (rank.rank == 0 && (flags.is_dry || flags.is_verbose))
        show_settings(flags.is_dry ? stdout : stderr, &measurement);
    if (flags.is_dry)
        return 0;

    int status = measure(&measurement, &rank, error);

    die_like(measurement.wait_status);
    return status;
}

static int run_exec(char **words, GError **error)
{
    return run_as(DIALECT_EXEC, words, error);
}

static int run_tauex(char **words, GError **error)
{
    return run_as(DIALECT_TAUEX, words, error);
}

static int run_python(char **words, GError **error)
{
    return run_as(DIALECT_PYTHON, words, error);
}

const struct command command_tau_exec = {
    .name = "tau_exec",
    .details = "Examples:\n"
               "  mpirun -np 4 tau_exec ./app\n"
               "  TAU_TRACE=1 srun tau_exec -io -ebs ./app\n",
    .run = run_exec,
};

const struct command command_tauex = {
    .name = "tauex",
    .details = "Example:\n"
               "  mpirun -np 4 tauex -e PAPI_TOT_CYC,PAPI_TOT_INS -- ./app\n",
    .run = run_tauex,
};

const struct command command_tau_python = {
    .name = "tau_python",
    .details = "Examples:\n"
               "  tau_python script.py\n"
               "  mpirun -np 4 tau_python -m package\n",
    .run = run_python,
};
