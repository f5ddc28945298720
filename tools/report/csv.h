/* Text in a CSV file. */
#ifndef TAUT_REPORT_CSV_H
#define TAUT_REPORT_CSV_H

#include <stdio.h>

/* A spreadsheet would run a field that starts like a formula; an apostrophe makes it text. */
void csv_put_field(const char *text, FILE *out);

#endif
