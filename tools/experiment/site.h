/* The administrator's site.yaml. */
#ifndef TAUT_EXPERIMENT_SITE_H
#define TAUT_EXPERIMENT_SITE_H

#include "tools/experiment/draft.h"

/* Applies the file's two sections to two drafts. An installation need not have the file. */
bool site_read(const char *prefix, struct draft *defaults, struct draft *limits, GError **error);

/* Lowers whatever exceeds a limit. */
void site_cap(struct draft *draft, const struct draft *limits);

#endif
