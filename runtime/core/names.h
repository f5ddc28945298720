/* Numbers for the names that are known only as the program runs: regions, counters and files. */
#ifndef TAUT_CORE_NAMES_H
#define TAUT_CORE_NAMES_H

#include <stddef.h>
#include <stdint.h>

#include "runtime/record/export.h"

/*
 * The same arguments always give the same number, in a forked child too, and the second time with
 * no lock. It may be called before the record begins. `detail` is a region's file or a counter's
 * unit, or NULL; format.h has the special groups and marks. Past 64,000 names, or with no memory,
 * the number is TAUT_REGION_MORE.
 */
TAUT_EXPORT uint32_t taut_name_at(const char *group, const char *text, size_t length,
                                  const char *detail, int line);

TAUT_EXPORT uint32_t taut_name(const char *group, const char *text);

/* The text that has that number, up to a tab or its end. */
TAUT_EXPORT const char *taut_name_text(uint32_t number);

/* As the record begins; and in a forked child. */
void taut_names_store_all(void);
void taut_names_unlock(void);

#endif
