/* Reads a profile.N.C.T. */
#ifndef TAUT_READ_TAU_PROFILE_TEXT_H
#define TAUT_READ_TAU_PROFILE_TEXT_H

#include "tools/read/tau/profile_sheet.h"

#define TAU_HEADING "templated_functions"

struct tau_text_facts {
    char *heading; /* the word on the first line */
    char *metric;
    char *metadata_trouble;
};

void tau_text_facts_clear(struct tau_text_facts *facts);

/*
 * Adds the file's lines to an empty sheet, as its first metric. What is whole of a file that ends
 * early is no error. Each of the `facts` stays NULL where the file does not give it.
 */
bool tau_text_read(const char *path, struct tau_sheet *sheet, struct tau_text_facts *facts,
                   GError **error);

#endif
