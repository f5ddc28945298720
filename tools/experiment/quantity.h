/* Sizes, times and counts, as people write them: "512MB", "1.5 min", "2 million". */
#ifndef TAUT_EXPERIMENT_QUANTITY_H
#define TAUT_EXPERIMENT_QUANTITY_H

#include "tools/error.h"

struct quantity;

/* Bytes, a count and nanoseconds: each more than 0, or "unlimited". */
extern const struct quantity quantity_size, quantity_count, quantity_time;
/* Like quantity_time, with "auto" for 0. */
extern const struct quantity quantity_time_or_auto;
/* Nanoseconds from 0 up, never unlimited. */
extern const struct quantity quantity_delay;

/* `text` is UTF-8. */
bool quantity_parse(const struct quantity *quantity, const char *text, guint64 *value,
                    GError **error);

/* Exact: the text parses to the same value. */
char *quantity_show(const struct quantity *quantity, guint64 value);

#endif
