/* The profiles of one run of TAU's, in any of its layouts. They are read one thread at a time. */
#ifndef TAUT_READ_TAU_PROFILE_SET_H
#define TAUT_READ_TAU_PROFILE_SET_H

#include "tools/read/tau/profile_sheet.h"

#define TAU_XML_NAME "tauprofile.xml"
#define TAU_METRIC_FOLDER "MULTI__"

enum { TAU_MAX_METRICS = 100, TAU_MAX_ID = (1 << 24) - 1 };

struct tau_member {
    struct tau_id id;
    bool is_dump;      /* written while the program ran */
    char *file;        /* in each of the set's folders; or else */
    const void *parts; /* in its XML file */
};

struct tau_set {
    GArray *members;    /* in the order of their ids; never empty */
    GPtrArray *metrics; /* their names; never empty */
    guint main_metric;  /* the one that is nearest to elapsed time */
    char *heading;      /* the word on the first line of its text files */
    GPtrArray *notes;   /* what the user must be told; loading adds to them */
    bool is_cut;        /* some of its threads are missing */
    GPtrArray *folders; /* one for each metric, unless it has */
    struct tau_xml *xml;
};

/*
 * Both give NULL without an error if there is nothing of the kind, and leave out other runs' files.
 *
 * In `dir`, the latest run's, or else the first that is there, of: PREFIX.N.C.T, the same in
 * MULTI__ folders, tauprofile.xml.
 * If `prefix` is NULL, it is "profile", or else for each thread "dump".
 */
struct tau_set *tau_set_find(const char *dir, const char *prefix, GError **error);

/* Those of `paths`, which ends with NULL, whose contents are profiles. */
struct tau_set *tau_set_of_files(const char *const *paths, GError **error);

void tau_set_free(struct tau_set *set);
typedef struct tau_set TauSet;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TauSet, tau_set_free)

/* NULL if there is none. */
const struct tau_member *tau_set_member(const struct tau_set *set, struct tau_id id);

/* Replaces the contents of `sheet`, which has as many metrics as the set. */
bool tau_set_load(struct tau_set *set, const struct tau_member *member, struct tau_sheet *sheet,
                  GError **error);

/* Whether the metric is a clock on the wall, not one of the processor's or a count. */
bool tau_metric_is_elapsed(const char *metric);

/* For the readers of the formats. */
bool tau_set_add_metric(struct tau_set *set, const char *name, GError **error);
void tau_set_note(struct tau_set *set, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
