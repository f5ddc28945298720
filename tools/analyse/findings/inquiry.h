/* What the finders share. Private to this folder. */
#ifndef TAUT_ANALYSE_INQUIRY_H
#define TAUT_ANALYSE_INQUIRY_H

#include "tools/analyse/findings/findings.h"
#include "tools/units.h"

struct inquiry {
    const struct run *run;
    const struct profile *profile;
    const struct waits *waits; /* or NULL */
    const struct rank_time *ranks;
    guint rank_count;
    gint64 span;
    GArray *findings;
    void **memo; /* find_imbalance's */
};

/* Whether a gain is worth a user's attention. */
bool inquiry_matters(const struct inquiry *inquiry, gint64 gain);

/* Adds a finding, whose texts the caller must set. It is valid until the next is added. */
struct finding *inquiry_add(struct inquiry *inquiry, const char *kind, gint64 gain);

bool inquiry_has(const struct inquiry *inquiry, const char *kind);

/* The call site that takes the most time, of those whose region passes `test`; or NULL. */
const struct spread *inquiry_main_site(const struct inquiry *inquiry,
                                       bool (*test)(const struct region *));

/* An attribute; 0 if the process has none of that key. */
double inquiry_number(const struct process *process, const char *key);

/* "ranks 0-3". Free it. */
char *inquiry_name_ranks(const GArray *ranks);

/* The greatest wait in MPI, in a sentence; NULL if there is none. Free it. */
char *inquiry_describe_wait(const struct inquiry *inquiry);

/* "`MPI_Send` at main (a.c:3)". Free it. */
char *inquiry_name_call(const struct inquiry *inquiry, guint32 region, guint32 site);

/* Adds a finding, and returns true, if waiting for a core explains that share of the loss. */
bool inquiry_blame_run_queue(struct inquiry *inquiry, gint64 loss, double share);

/* The longest call that a rank was killed in. It shows a failure, which the summary tells of. */
gint64 inquiry_longest_unfinished(const struct inquiry *inquiry);

/* In this order: a later one stands back where an earlier one explains the same time. */
void find_shared_cores(struct inquiry *inquiry);
void find_io(struct inquiry *inquiry);
void find_device_waste(struct inquiry *inquiry);
void find_imbalance(struct inquiry *inquiry);
void find_polling(struct inquiry *inquiry);
void find_communication(struct inquiry *inquiry);
void find_idle_threads(struct inquiry *inquiry);
void find_idle_cores(struct inquiry *inquiry);
void find_memory(struct inquiry *inquiry);

#endif
