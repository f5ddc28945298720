/* Template files. */
#ifndef TAUT_EXPERIMENT_TEMPLATE_H
#define TAUT_EXPERIMENT_TEMPLATE_H

#include "tools/experiment/draft.h"

/* The most files in a chain of `extends`. */
enum { TEMPLATE_CHAIN_MAX = 16 };

/* Applies the template that `reference` means in `catalogue`, after those that it extends. */
bool template_apply(struct draft *draft, const GPtrArray *catalogue, const char *reference,
                    GError **error);

/* The file's description on one line; empty if it has none. */
char *template_description(const char *path, GError **error);

#endif
