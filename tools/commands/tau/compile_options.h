/* What a call of tau_cc.sh or its kin asks for: TAU's options, and what the compiler's amount to.
 */
#ifndef TAUT_COMMANDS_TAU_COMPILE_OPTIONS_H
#define TAUT_COMMANDS_TAU_COMPILE_OPTIONS_H

#include "tools/error.h"

typedef struct compile_options {
    GPtrArray *words;                      /* the compiler's own arguments */
    GPtrArray *sources;                    /* among them */
    GPtrArray *compile_words, *link_words; /* from -optCompile and -optLinking */
    GPtrArray *unknown;                    /* options of TAU_OPTIONS */
    char *compiler, *select_file;          /* or NULL */
    bool has_inputs, only_compiles, only_preprocesses;
    bool is_verbose, is_plain, without_mpi;
    bool shows, shows_compiler, shows_help;
} CompileOptions;

/* `compiler_option` names the language's compiler, as "-optAppCC" does. */
CompileOptions *compile_options_parse(char **arguments, const char *compiler_option,
                                      GError **error);
void compile_options_free(CompileOptions *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CompileOptions, compile_options_free)

#endif
