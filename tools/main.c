/* The `taut` command: picks a subcommand, parses its options and prints its error. */
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "tools/commands/command.h"

static const struct command *const commands[] = {
    &command_run,       &command_status,  &command_report,  &command_convert,
    &command_finish,    &command_diff,    &command_scaling, &command_history,
    &command_templates, &command_resolve, &command_hook,
};

static const struct command *const tau_commands[] = {
    &command_pprof,          &command_tau_merge,  &command_tau_treemerge, &command_tau_exec,
    &command_tauex,          &command_tau_python, &command_tau2slog2,     &command_tau2otf2,
    &command_tau_trace2json, &command_tau_cc,     &command_tau_cxx,       &command_tau_f90,
    &command_tau_f77,
};

static void print_help(FILE *out)
{
    fputs("Usage: taut COMMAND [OPTION]... [ARGUMENT]...\n\n"
          "Measures parallel jobs. Under Slurm, add --tau to srun, sbatch or salloc.\n\n",
          out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (!commands[i]->internal)
            fprintf(out, "  %-11s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n`taut COMMAND --help` gives a command's options and examples.\n", out);
}

static int parse_and_run(const struct command *command, char **argv, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
    g_auto(GStrv) words = g_strdupv(argv);

    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, command->details);
    g_option_context_set_strict_posix(context, command->takes_command);
    if (command->options)
        g_option_context_add_main_entries(context, command->options, NULL);
    if (!g_option_context_parse_strv(context, &words, error))
        return EXIT_USAGE;

    char **arguments = words + (g_strcmp0(words[1], "--") == 0 ? 2 : 1);
    int count = (int)g_strv_length(arguments);

    if (count < command->min_arguments || count > command->max_arguments) {
        fail(error, "usage: taut %s [OPTION]... %s", command->name, command->arguments);
        return EXIT_USAGE;
    }
    return command->run(arguments, error);
}

static int run_command(const struct command *command, char **argv, bool is_tau)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *name = g_strconcat(is_tau ? "" : "taut ", command->name, NULL);

    g_set_prgname(name);
    int status = is_tau ? command->run(argv + 1, &error) : parse_and_run(command, argv, &error);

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

int main(int argc, char **argv)
{
    /* Numbers are always written with a decimal point, so only the character set is taken. */
    setlocale(LC_CTYPE, "");
    signal(SIGXFSZ, let_write_fail);
    for (size_t i = 0; i < G_N_ELEMENTS(tau_commands); i++)
        if (strcmp(program_invocation_short_name, tau_commands[i]->name) == 0)
            return run_command(tau_commands[i], argv, true);
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
        strcmp(argv[1], "help") == 0) {
        print_help(stdout);
        return 0;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("taut " PACKAGE_VERSION);
        return 0;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(argv[1], commands[i]->name) == 0)
            return run_command(commands[i], argv + 1, false);
    fprintf(stderr, "taut: there is no command '%s'; `taut --help` lists them\n", argv[1]);
    return EXIT_USAGE;
}
