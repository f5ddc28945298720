/*
 * The patterns of a select file. They are written for the names of TAU's source parser, such as
 * "int *find(const char *) C" and "GRID::REFINE", and are matched against a program's symbols.
 */
#ifndef TAUT_RECORD_SELECT_PATTERNS_H
#define TAUT_RECORD_SELECT_PATTERNS_H

#include <stdbool.h>

struct taut_span {
    const char *start, *end;
};

/* A pattern or a name. `bare` lacks the result's type and the parameters; those may be empty. */
struct taut_routine {
    struct taut_span whole, bare, parameters;
};

/* The result points into `text`. */
struct taut_routine taut_routine_split(const char *text);

bool taut_routine_matches(const struct taut_routine *pattern, const struct taut_routine *name);

/* Whether it matches the whole path, or the path from any folder on. */
bool taut_file_matches(struct taut_span pattern, struct taut_span path);

#endif
