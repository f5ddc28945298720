/* Measuring the program taut-trial, whose work is known, and judging the results. */
#ifndef TAUT_DOCTOR_TRIAL_H
#define TAUT_DOCTOR_TRIAL_H

#include "tools/doctor/examination.h"
#include "tools/report/summary.h"

/* Under the prefix. It visits TRIAL_REGION, then does what its argument asks. */
#define TRIAL_PROGRAM "libexec/taut/taut-trial"
#define TRIAL_REGION "trial"
#define TRIAL_COMPUTE "compute" /* any other argument is an MPI library, to start and end */
enum { TRIAL_VISITS = 100 };

/* What the verdicts rely on, whatever the site's defaults are. */
#define TRIAL_KEYS "marks=true,trace=true,ranks=all,start=0,duration=unlimited,formats=perfetto"

typedef struct trial {
    char *dir;               /* removed with the trial */
    struct summary *summary; /* or NULL, with `error` */
    GError *error;
} Trial;

/* With `taut run`, on this machine. `argument` may be NULL. */
Trial trial_run(const struct examination *exam, const char *spec, const char *argument);

void trial_clear(Trial *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

/* Fails unless results made with TRIAL_KEYS are whole, and exact for that many programs. */
bool trial_verify(const struct summary *summary, guint programs, GError **error);

guint64 trial_calls(const struct run *run, const char *region);

/* The results' own remarks that match `pattern`, joined; or else `otherwise`. */
char *trial_remarks(const struct summary *summary, const char *pattern, const char *otherwise);

#endif
