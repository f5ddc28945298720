/* tau_validate: `taut doctor`, with the flags and the exit status of TAU's command. */
#include "tools/commands/command.h"
#include "tools/doctor/doctor.h"

enum { HIGHEST_STATUS = 125 };

static gboolean as_html, only_build, only_run, is_verbose;
static char *tag, *table_path;
static int timeout_s = DOCTOR_TIMEOUT_S;

static bool write_table(const GPtrArray *verdicts, GError **error)
{
    FILE *file = fopen(table_path, "we");

    if (file)
        verdicts_print_html(verdicts, file);
    return (file && fclose(file) == 0) || fail_errno(error, "cannot write %s", table_path);
}

static char *const *chosen_checks(void)
{
    static char *const all[] = {NULL};
    static char *const installed[] = {"plugin", "templates", "scratch", "clock", NULL};
    static char *const measured[] = {"run", "mpi", "job", "sampling", "counters", NULL};

    return only_build == only_run ? all : only_build ? installed : measured;
}

static int run(char **targets, GError **error)
{
    const struct doctor_request request = {.checks = chosen_checks(),
                                           .srun_options = (char *[]){NULL},
                                           .wait_s = (guint)timeout_s,
                                           .timeout_s = (guint)timeout_s};

    if (timeout_s < 1 || timeout_s > DOCTOR_LONGEST_S) {
        fail(error, "--timeout takes 1 to %d seconds", DOCTOR_LONGEST_S);
        return EXIT_USAGE;
    }
    if (*targets || tag)
        fputs("tau_validate: Taut has one build for every tag and target, and that is checked\n",
              stderr);
    if (g_getenv("TAU_VALIDATE_PARALLEL") || g_getenv("TAU_VALIDATE_SERIAL"))
        fputs("tau_validate: no run script is used; `taut doctor` takes options for srun\n",
              stderr);

    g_autoptr(GPtrArray) verdicts = doctor_examine(&request, error);

    if (!verdicts)
        return 1;
    (as_html ? verdicts_print_html : verdicts_print)(verdicts, stdout);
    if (table_path && !write_table(verdicts, error))
        return 1;
    return (int)MIN(verdicts_count(verdicts, LEVEL_FAILURE) +
                        verdicts_count(verdicts, LEVEL_UNCHECKED),
                    HIGHEST_STATUS);
}

const struct command command_tau_validate = {
    .name = "tau_validate",
    .arguments = "[TARGET]",
    .summary = "Check the installation, as `taut doctor` does",
    .details = "TARGET is not needed. The exit status is the number of checks that failed or\n"
               "could not be made.\n\n"
               "Examples:\n"
               "  tau_validate\n"
               "  tau_validate --html --timeout 180 x86_64 >results.html\n",
    .options =
        (const GOptionEntry[]){
            {"html", 0, 0, G_OPTION_ARG_NONE, &as_html, "Print a web page", NULL},
            {"table", 0, 0, G_OPTION_ARG_FILENAME, &table_path, "Also write that page here",
             "FILE"},
            {"timeout", 0, 0, G_OPTION_ARG_INT, &timeout_s,
             "The longest that a command, or the queue, may take", "SECONDS"},
            {"build", 0, 0, G_OPTION_ARG_NONE, &only_build, "Only the checks that measure nothing",
             NULL},
            {"run", 0, 0, G_OPTION_ARG_NONE, &only_run, "Only those that measure a program", NULL},
            {"tag", 0, 0, G_OPTION_ARG_STRING, &tag, "Changes nothing", "TAG"},
            {"verbose", 'v', 0, G_OPTION_ARG_NONE, &is_verbose,
             "Changes nothing: every verdict is shown", NULL},
            {0},
        },
    .max_arguments = 1,
    .run = run,
};
