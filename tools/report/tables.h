/* The summary's tables, for a terminal. Each has at most `rows` lines, and is left out if empty. */
#ifndef TAUT_REPORT_TABLES_H
#define TAUT_REPORT_TABLES_H

#include "tools/analyse/profile.h"

void tables_append(GString *text, const struct run *run, const struct profile *profile, guint rows);

#endif
