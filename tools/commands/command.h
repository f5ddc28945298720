/* A subcommand of `taut`. Each is one file here and one line in the table of tools/main.c. */
#ifndef TAUT_COMMANDS_COMMAND_H
#define TAUT_COMMANDS_COMMAND_H

#include "tools/error.h"

enum { EXIT_USAGE = 2 };

struct command {
    const char *name;
    const char *arguments;       /* for the usage line */
    const char *summary;         /* one line */
    const char *details;         /* the end of --help: examples */
    const GOptionEntry *options; /* or NULL; parsed before `run` */
    bool takes_command;          /* options end at the first other argument */

    /* Either may be NULL: the names that a first argument may be, and lines that explain them. */
    const char *const *(*words)(void);
    char *(*describe_words)(void);

    bool internal; /* left out of `taut --help` */
    int min_arguments, max_arguments;

    /* Returns the exit status. If it sets `error`, main prints it. `arguments` ends with NULL. */
    int (*run)(char **arguments, GError **error);
};

/* Whether `word`, which may be NULL, is -h or --help. */
bool command_is_help(const char *word);

/* Prints each line on stderr, as Taut's. */
void command_tell(const GPtrArray *lines);

extern const struct command command_run, command_report, command_convert, command_finish,
    command_status, command_templates, command_resolve, command_hook, command_diff, command_scaling,
    command_history, command_doctor;

/*
 * TAU's commands, which run when `taut` is called by their names. Unless one has `options`, its
 * `run` gets every word, since TAU's options are not GNU's, and `details` follow its own help.
 */
extern const struct command command_pprof, command_tau_merge, command_tau_treemerge,
    command_tau_exec, command_tauex, command_tau_python, command_tau2slog2, command_tau2otf2,
    command_tau_trace2json, command_tau_cc, command_tau_cxx, command_tau_f90, command_tau_f77,
    command_tau_validate;

/* Also run by its name. */
extern const struct command command_trial;

#endif
