/* TAU's select files, which the compiler wrappers check and the runtime applies. */
#ifndef TAUT_RECORD_SELECT_FILE_H
#define TAUT_RECORD_SELECT_FILE_H

#include <stdbool.h>
#include <stddef.h>

#include "runtime/record/export.h"

#define TAUT_SELECT_MAX_BYTES (4 << 20)

/* The wrappers link a select file into a program as an ELF note with this owner and type. */
#define TAUT_SELECT_NOTE_OWNER "Taut"
#define TAUT_SELECT_NOTE_TYPE 1

struct taut_selection {
    char *text;
    struct taut_select_rule *rules;
    size_t count;
    bool has_routines, has_files;
};

struct taut_select_problem {
    char text[200];
};

/* The file's text, to be freed; or NULL and a problem. */
TAUT_EXPORT char *taut_select_file_read(const char *path, struct taut_select_problem *problem);

/* NULL and a problem, which names the line, if the text is no select file. */
TAUT_EXPORT struct taut_selection *taut_selection_parse(const char *text,
                                                        struct taut_select_problem *problem);
TAUT_EXPORT void taut_selection_free(struct taut_selection *selection);

/* `name` is a symbol, demangled if it is C++'s. */
TAUT_EXPORT bool taut_selection_keeps_routine(const struct taut_selection *selection,
                                              const char *name);
TAUT_EXPORT bool taut_selection_keeps_file(const struct taut_selection *selection,
                                           const char *path);

#endif
