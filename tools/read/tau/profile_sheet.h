/* One thread's profile in TAU's own terms, which both of its profile formats hold. */
#ifndef TAUT_READ_TAU_PROFILE_SHEET_H
#define TAUT_READ_TAU_PROFILE_SHEET_H

#include "tools/read/run.h"

#define TAU_ARROW " => "
#define TAU_CONTEXT "[CONTEXT] "
#define TAU_SENT_TO "Message size sent to node "
#define TAU_METRIC_KEY "Metric Name"
#define TAU_START_KEY "Starting Timestamp"
#define TAU_CUT_KEY "Taut Stopped Early"

struct tau_id {
    guint node, context, thread;
};

/* A line of timers: a timer itself, a call path, a sample or the like. */
struct tau_timer {
    const char *name, *groups; /* as in the file: any bytes. Old files have no groups: NULL */
    double calls, subcalls;
    double squares; /* of the exclusive amounts; only in very old files */
};

/* Microseconds, or a count. */
struct tau_amount {
    double exclusive, inclusive;
};

struct tau_event {
    const char *name;
    double count, most, least, mean, squares;
};

struct tau_sheet {
    struct tau_id id;
    guint metric_count;
    GArray *timers, *amounts, *events;
    GArray *metadata; /* struct attribute; never the metric's name */
    GStringChunk *text;
    bool skips_metadata; /* the caller's choice, to save the time */
    bool has_squares, has_events;
    bool is_cut; /* its file ends early */
};

struct tau_sheet *tau_sheet_new(guint metric_count);
void tau_sheet_free(struct tau_sheet *sheet);
typedef struct tau_sheet TauSheet;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TauSheet, tau_sheet_free)

void tau_sheet_reset(struct tau_sheet *sheet, struct tau_id id);

/* A copy that lasts until the next reset. */
char *tau_sheet_keep(struct tau_sheet *sheet, const char *text);

/* Returns its index. Its amounts are 0, and its text is not copied. */
guint tau_sheet_add_timer(struct tau_sheet *sheet, struct tau_timer timer);

void tau_sheet_add_attribute(struct tau_sheet *sheet, const char *key, const char *value);

/* NULL if there is none. */
const char *tau_sheet_attribute(const struct tau_sheet *sheet, const char *key);

/* When its thread began, in nanoseconds since 1970; 0 if it does not say. */
gint64 tau_sheet_start(const struct tau_sheet *sheet);

static inline struct tau_timer *tau_sheet_timer(const struct tau_sheet *sheet, guint timer)
{
    return &g_array_index(sheet->timers, struct tau_timer, timer);
}

static inline struct tau_amount *tau_sheet_amount(const struct tau_sheet *sheet, guint timer,
                                                  guint metric)
{
    return &g_array_index(sheet->amounts, struct tau_amount,
                          (gsize)timer * sheet->metric_count + metric);
}

/* Reads `count` numbers, apart by blanks, and moves `at` past them. */
bool tau_read_numbers(const char **at, double *numbers, guint count);

/* Takes the readings of `other` into `event`. */
void tau_event_merge(struct tau_event *event, const struct tau_event *other);

/* Whether TAU's tools take the metric for microseconds. */
bool tau_metric_is_time(const char *metric);

#endif
