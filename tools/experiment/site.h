/* The administrator's site.yaml. */
#ifndef TAUT_EXPERIMENT_SITE_H
#define TAUT_EXPERIMENT_SITE_H

#include "tools/experiment/draft.h"

/* Applies the file's two sections to two drafts. An installation need not have the file. */
bool site_read(const char *prefix, struct draft *defaults, struct draft *limits, GError **error);

/* Lowers whatever exceeds a limit. */
void site_cap(struct draft *draft, const struct draft *limits);

/* The section `finishing`. It is read when it is needed, and is no part of an experiment. */
typedef struct site_finishing {
    bool submit;
    guint64 login_time;
    char *partition, *slurm_bin, *slurm_conf; /* each may be NULL */
} SiteFinishing;

/* Of this installation. `finishing` is to be cleared, and is valid, even after a failure. */
bool site_read_finishing(struct site_finishing *finishing, GError **error);

void site_finishing_clear(struct site_finishing *finishing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SiteFinishing, site_finishing_clear)

#endif
