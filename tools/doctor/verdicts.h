/* What the checks conclude, and the forms that it is given in. */
#ifndef TAUT_DOCTOR_VERDICTS_H
#define TAUT_DOCTOR_VERDICTS_H

#include <stdio.h>

#include "tools/error.h"

/* In the order in which they are shown. */
enum level { LEVEL_OK, LEVEL_WARNING, LEVEL_UNCHECKED, LEVEL_FAILURE, LEVEL_COUNT };

struct verdict {
    enum level level;
    char *check, *text;
    char *remedy;     /* "" for LEVEL_OK */
    GPtrArray *hosts; /* those of which it holds */
};

GPtrArray *verdicts_new(void);

/* Copies its arguments. A verdict that is there already only gains the host. */
void verdicts_add(GPtrArray *verdicts, enum level level, const char *check, const char *host,
                  const char *text, const char *remedy);

guint verdicts_count(const GPtrArray *verdicts, enum level level);

void verdicts_print(const GPtrArray *verdicts, FILE *out);
void verdicts_print_html(const GPtrArray *verdicts, FILE *out);

/* One object on a line, for each verdict and host. */
void verdicts_print_json(const GPtrArray *verdicts, FILE *out);

/* Adds the verdict that such a line holds; false for any other line. */
bool verdicts_take_json(GPtrArray *verdicts, const char *line);

#endif
