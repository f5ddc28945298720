/* What is usual for a run: the medians of earlier runs like it, with their spread as the noise. */
#ifndef TAUT_COMPARE_BASELINE_H
#define TAUT_COMPARE_BASELINE_H

#include "tools/compare/digest.h"

enum { BASELINE_LEAST_RUNS = 3, BASELINE_RUNS = 20 };

/* The same for runs that are comparable: of one program and size, recorded by one tool. Free it. */
char *baseline_key(const struct digest *digest);

/* Of `count` runs, at least one. It has those of `like`'s entries that enough of them have. */
struct digest *baseline_new(const struct digest *like, struct digest *const *runs, guint count);

#endif
