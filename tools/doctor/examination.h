/* What the checks share while they run. */
#ifndef TAUT_DOCTOR_EXAMINATION_H
#define TAUT_DOCTOR_EXAMINATION_H

#include "tools/doctor/doctor.h"

struct examination {
    const struct doctor_request *request;
    GPtrArray *verdicts;
    const char *check;      /* that is running */
    GPtrArray *node_checks; /* the names of those that the job is to run */
    char *prefix;           /* our own */
    char *dir;              /* where results would go; absolute */

    struct cluster *cluster; /* see cluster_of */
    bool has_seen_nodes;     /* the job's tasks have reported */
};

/* Each adds a verdict about this host. */
void say_ok(struct examination *exam, const char *format, ...) G_GNUC_PRINTF(2, 3);
void say(struct examination *exam, enum level level, const char *remedy, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

void check_plugin(struct examination *exam);
void check_templates(struct examination *exam);
void check_run(struct examination *exam);
void check_mpi(struct examination *exam);
void check_scratch(struct examination *exam);
void check_job(struct examination *exam);
void check_clock(struct examination *exam);
void check_sampling(struct examination *exam);
void check_counters(struct examination *exam);

/* What each task of check_job does before its checks. */
void job_do_task(struct examination *exam);

#endif
