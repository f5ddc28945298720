/* The command lines of tau_exec, tau_python and tauex, as template keys and TAU_* variables. */
#ifndef TAUT_COMMANDS_TAU_FLAGS_H
#define TAUT_COMMANDS_TAU_FLAGS_H

#include "tools/error.h"

enum dialect { DIALECT_EXEC = 1 << 0, DIALECT_PYTHON = 1 << 1, DIALECT_TAUEX = 1 << 2 };

struct flags {
    GHashTable *items;  /* a key to its value, as in a SPEC */
    GPtrArray *remarks; /* on what is not supported */
    GPtrArray *command; /* ends with NULL */
    bool is_verbose, is_dry, wants_help;
};

/* Also sets variables in our own environment, as TAU's commands do. */
bool flags_parse(struct flags *flags, enum dialect dialect, char **words, GError **error);

void flags_clear(struct flags *flags);
typedef struct flags Flags;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, flags_clear)

/* Each is to be freed. */
char *flags_spec(const struct flags *flags);
char *flags_help(enum dialect dialect);

#endif
