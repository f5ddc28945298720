/* The checks of `taut doctor`. Each family is one file here and one line in doctor.c's table. */
#ifndef TAUT_DOCTOR_DOCTOR_H
#define TAUT_DOCTOR_DOCTOR_H

#include "tools/doctor/verdicts.h"

enum { DOCTOR_WAIT_S = 60, DOCTOR_TIMEOUT_S = 60, DOCTOR_LONGEST_S = 24 * 60 * 60 };

struct doctor_request {
    char *const *checks; /* their names; none means all */
    const char *dir;     /* where results would go; NULL for where they do by default */
    bool is_local;       /* submit no job */
    bool is_node_side;   /* we are a task of the check `job` */
    bool keeps;          /* the job's results, even if they are right */
    char *const *srun_options;
    guint nodes;     /* 0 for two, or failing that one */
    guint wait_s;    /* in the queue */
    guint timeout_s; /* for each command */
};

/* Ends with NULL. */
const char *const *doctor_check_names(void);

/* For --help: what each examines. */
char *doctor_describe_checks(void);

/* The verdicts. NULL if a check's name is unknown. If interrupted, it tidies up and does not
 * return. */
GPtrArray *doctor_examine(const struct doctor_request *request, GError **error);

#endif
