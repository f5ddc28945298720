/* From a record of tau_exec to TAU's files, under TAU's names and in TAU's places. */
#ifndef TAUT_COMMANDS_TAU_DELIVERY_H
#define TAUT_COMMANDS_TAU_DELIVERY_H

#include "tools/experiment/plan.h"

struct delivery {
    const char *record_dir; /* a results directory */
    const struct plan *plan;
    const char *trace_dir, *profile_dir;
    bool is_whole_job;  /* write the formats that need all ranks, and not the others */
    GPtrArray *remarks; /* gets lines for the user, which name no rank */
    const char *launch; /* its name, and */
    guint rank;         /* the rank that it gave the record, unless that is of the whole job */
};

bool delivery_needs_whole_job(const struct experiment *experiment);

bool delivery_write(const struct delivery *delivery, GError **error);

/* Remarks on it if files from before `since`, in Unix microseconds, lie among this launch's. */
void delivery_check_leftovers(const struct delivery *delivery, guint ranks, gint64 since);

/* Of that file, in microseconds since 1970; 0 if there is none. */
gint64 delivery_modified_at(const char *dir, const char *name);

#endif
