/* The `taut` command: picks a subcommand, parses its options and prints its error. */
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "tools/commands/command.h"
#include "tools/commands/completion.h"
#include "tools/experiment/names.h"

static const struct command *const commands[] = {
    &command_run,       &command_status,  &command_report,  &command_convert,
    &command_finish,    &command_diff,    &command_scaling, &command_history,
    &command_templates, &command_resolve, &command_hook,    &command_doctor,
};

static const struct command *const tau_commands[] = {
    &command_pprof,          &command_tau_merge,    &command_tau_treemerge, &command_tau_exec,
    &command_tauex,          &command_tau_python,   &command_tau2slog2,     &command_tau2otf2,
    &command_tau_trace2json, &command_tau_cc,       &command_tau_cxx,       &command_tau_f90,
    &command_tau_f77,        &command_tau_validate, &command_trial,
};

static void print_help(FILE *out)
{
    fputs("Usage: taut COMMAND [OPTION]... [ARGUMENT]...\n\n"
          "Measures parallel jobs. Under Slurm, add --tau to srun, sbatch or salloc.\n\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (!commands[i]->internal)
            fprintf(out, "  %-11s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n`taut help COMMAND` gives a command's options and examples.\n\n"
          "Examples:\n"
          "  srun --tau ./app\n"
          "  taut run -- mpirun -n 4 ./app\n"
          "  taut report tau-4711.0\n",
          out);
}

/* GLib's help has an ellipsis, which an ASCII locale would show as a question mark. */
static void print_in_ascii(const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, "\u2026", -1);
    g_autofree char *plain = g_strjoinv("...", parts);

    fputs(plain, stdout);
}

static int parse_and_run(const struct command *command, char **argv, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
    g_auto(GStrv) words = g_strdupv(argv);
    g_autofree char *list = command->describe_words ? command->describe_words() : NULL;
    g_autofree char *details = g_strconcat(list ?: "", list ? "\n" : "", command->details, NULL);

    g_set_print_handler(print_in_ascii);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, details);
    g_option_context_set_strict_posix(context, command->takes_command);
    if (command->options)
        g_option_context_add_main_entries(context, command->options, NULL);
    if (!g_option_context_parse_strv(context, &words, error)) {
        g_autoptr(GError) cause = g_steal_pointer(error);

        fail(error, "%s; see `%s --help`", cause->message, g_get_prgname());
        return EXIT_USAGE;
    }

    char **arguments = words + (g_strcmp0(words[1], "--") == 0 ? 2 : 1);
    int count = (int)g_strv_length(arguments);

    if (count < command->min_arguments || count > command->max_arguments) {
        fail(error, "usage: %s [OPTION]... %s", g_get_prgname(), command->arguments);
        return EXIT_USAGE;
    }
    return command->run(arguments, error);
}

static int run_with_own_parser(const struct command *command, char **argv, GError **error)
{
    bool is_help = command_is_help(argv[1]);
    int status = command->run(argv + 1, error);

    if (is_help && command->details)
        printf("\n%s", command->details);
    return status;
}

static int run_command(const struct command *command, char **argv, bool is_tau)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *name = g_strconcat(is_tau ? "" : "taut ", command->name, NULL);

    g_set_prgname(name);
    int status = is_tau && !command->options ? run_with_own_parser(command, argv, &error)
                                             : parse_and_run(command, argv, &error);

    if (!error && fflush(stdout) != 0)
        fail_errno(&error, "cannot write the output");
    if (!error)
        return status;
    fprintf(stderr, "%s: %s\n", is_tau ? name : "taut", error->message);
    return status ? status : 1;
}

/* Unlike SIG_IGN, a handler is not inherited by the programs that `taut run` starts. */
static void let_write_fail(int signal_number)
{
    (void)signal_number;
}

static const struct command *find(const struct command *const *table, size_t count,
                                  const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, table[i]->name) == 0)
            return table[i];
    return NULL;
}

static int run_subcommand(char **argv)
{
    const struct command *command = find(commands, G_N_ELEMENTS(commands), argv[0]);
    const char *names[G_N_ELEMENTS(commands) + 1] = {NULL};
    g_autoptr(GError) error = NULL;

    if (command)
        return run_command(command, argv, false);
    for (size_t i = 0, count = 0; i < G_N_ELEMENTS(commands); i++)
        if (!commands[i]->internal)
            names[count++] = commands[i]->name;

    int index = names_choose(argv[0], names, "command", &error);

    if (index >= 0)
        return run_command(find(commands, G_N_ELEMENTS(commands), names[index]), argv, false);
    fprintf(stderr, "taut: %s; `taut --help` lists them\n", error->message);
    return EXIT_USAGE;
}

static int help_with(char *name)
{
    if (!name || command_is_help(name) || strcmp(name, "help") == 0) {
        print_help(stdout);
        return 0;
    }

    const struct command *taus = find(tau_commands, G_N_ELEMENTS(tau_commands), name);
    char *words[] = {name, "--help", NULL};

    return taus ? run_command(taus, words, true) : run_subcommand(words);
}

int main(int argc, char **argv)
{
    const struct command *taus =
        find(tau_commands, G_N_ELEMENTS(tau_commands), program_invocation_short_name);

    /* Numbers are always written with a decimal point, so only the character set is taken. */
    setlocale(LC_CTYPE, "");
    signal(SIGXFSZ, let_write_fail);
    if (taus)
        return run_command(taus, argv, true);
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (command_is_help(argv[1]) || strcmp(argv[1], "help") == 0)
        return help_with(argv[2]);
    if (strcmp(argv[1], "--version") == 0)
        return puts("taut " PACKAGE_VERSION) < 0;
    if (strcmp(argv[1], "--complete") == 0) {
        completion_print(commands, G_N_ELEMENTS(commands), argv + 2);
        return 0;
    }
    return run_subcommand(argv + 1);
}
