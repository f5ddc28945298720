/* `taut doctor`: whether this installation works on this cluster. */
#include "tools/doctor/doctor.h"

#include "tools/commands/command.h"
#include "tools/texts.h"

enum { EXIT_UNCHECKED = 3 };

static char *dir, *partition, *account, **srun_words;
static gboolean is_local, is_node_side, keeps, as_json;
static int nodes, wait_s = DOCTOR_WAIT_S, timeout_s = DOCTOR_TIMEOUT_S;

static void pass_on(GPtrArray *options, const char *start, const char *value)
{
    if (value)
        g_ptr_array_add(options, g_strconcat(start, value, NULL));
}

static GStrv srun_options(void)
{
    GPtrArray *options = g_ptr_array_new();

    pass_on(options, "--partition=", partition);
    pass_on(options, "--account=", account);
    texts_add_all(options, (const char *const *)srun_words);
    g_ptr_array_add(options, NULL);
    return (GStrv)g_ptr_array_free(options, FALSE);
}

static bool are_options_valid(GError **error)
{
    for (char **word = srun_words; word && *word; word++)
        if (**word != '-')
            return fail(error, "--srun takes one whole option, as in --srun=--qos=debug");
    if (nodes < 0)
        return fail(error, "--nodes takes a count");
    return (MIN(wait_s, timeout_s) >= 1 && MAX(wait_s, timeout_s) <= DOCTOR_LONGEST_S) ||
           fail(error, "--wait and --timeout take 1 to %d seconds", DOCTOR_LONGEST_S);
}

static int run(char **checks, GError **error)
{
    g_auto(GStrv) options = srun_options();
    const struct doctor_request request = {
        .checks = checks,
        .dir = dir,
        .is_local = is_local,
        .is_node_side = is_node_side,
        .keeps = keeps,
        .srun_options = options,
        .nodes = (guint)nodes,
        .wait_s = (guint)wait_s,
        .timeout_s = (guint)timeout_s,
    };
    g_autoptr(GPtrArray) verdicts =
        are_options_valid(error) ? doctor_examine(&request, error) : NULL;

    if (!verdicts)
        return EXIT_USAGE;
    (as_json ? verdicts_print_json : verdicts_print)(verdicts, stdout);
    /* A task that failed would end the step, and with it the other nodes' checks. */
    if (is_node_side)
        return 0;
    if (verdicts_count(verdicts, LEVEL_FAILURE))
        return 1;
    return verdicts_count(verdicts, LEVEL_UNCHECKED) ? EXIT_UNCHECKED : 0;
}

const struct command command_doctor = {
    .name = "doctor",
    .arguments = "[CHECK]...",
    .summary = "Check the installation, run a small job, and give a remedy for each fault",
    .details = "By default every check is made. The exit status is 1 after a failure, else 3 if\n"
               "something could not be checked, else 0. Warnings do not change it.\n\n"
               "Examples:\n"
               "  taut doctor\n"
               "  taut doctor -p debug -A physics --wait 300\n"
               "  taut doctor plugin templates\n"
               "  taut doctor -N 1 --srun=--nodelist=gpu07 job counters\n",
    .options =
        (const GOptionEntry[]){
            {"local", 'l', 0, G_OPTION_ARG_NONE, &is_local, "Submit no job", NULL},
            {"partition", 'p', 0, G_OPTION_ARG_STRING, &partition, "The job's partition", "NAME"},
            {"account", 'A', 0, G_OPTION_ARG_STRING, &account, "The job's account", "NAME"},
            {"nodes", 'N', 0, G_OPTION_ARG_INT, &nodes,
             "How many nodes (default: 2, or failing that 1)", "N"},
            {"srun", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &srun_words, "One more option for srun",
             "OPTION"},
            {"wait", 'w', 0, G_OPTION_ARG_INT, &wait_s,
             "The longest wait in the queue (default: 60)", "SECONDS"},
            {"timeout", 0, 0, G_OPTION_ARG_INT, &timeout_s,
             "The longest that any other command may take (default: 60)", "SECONDS"},
            {"dir", 'd', 0, G_OPTION_ARG_FILENAME, &dir,
             "Where results are to go (default: the key `output`, or here)", "DIR"},
            {"keep", 0, 0, G_OPTION_ARG_NONE, &keeps, "Keep the job's results", NULL},
            {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print each verdict as a line of JSON",
             NULL},
            {"node", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &is_node_side, NULL, NULL},
            {0},
        },
    .words = doctor_check_names,
    .describe_words = doctor_describe_checks,
    .max_arguments = G_MAXINT,
    .run = run,
};
