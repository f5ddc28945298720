/* Makes TAU traces in the scratch directory, and lists what is read from them. */
#ifndef TAUT_TESTS_TAU_TRACES_H
#define TAUT_TESTS_TAU_TRACES_H

#include "tools/read/import.h"
#include "tools/read/tau/edf.h"
#include "tools/read/tau/trace_merge.h"

#include "tests/unit/recording.h"

#define TRACE_SAMPLE SOURCE_DIR "/tests/samples/tau/trace"
#define TRACE_DIR "trace"

/* The events that put_thread defines, besides the tracer's own. */
enum { APPLICATION = 1, OUTER, INNER, MPI_CALL, RESIDUAL, CYCLES };

struct step {
    guint64 time;
    gint32 event;
    gint64 parameter;
};

#define ENTER(time, event)                                                                         \
    {                                                                                              \
        time, event, TRACE_ENTRY                                                                   \
    }
#define EXIT(time, event)                                                                          \
    {                                                                                              \
        time, event, TRACE_EXIT                                                                    \
    }
#define TRIPLE(time, value)                                                                        \
    {time, RESIDUAL, 0}, {time, RESIDUAL, value},                                                  \
    {                                                                                              \
        time, RESIDUAL, 0                                                                          \
    }
#define MESSAGE(time, event, ...)                                                                  \
    {                                                                                              \
        time, event, trace_message_pack((struct trace_message){__VA_ARGS__})                       \
    }

/* Writes a thread into TRACE_DIR. It lives from time 0 to its last step, after which comes {0}. */
void put_thread(guint node, guint thread, const struct step *steps);

/* Each replaces TRACE_DIR. */
void begin_trace(void);
void copy_sample(void);

GBytes *read_bytes(const char *path);

/* These fail the test on an error. */

struct trace_merge_totals merge_trace(const char *dir); /* into its tau.trc and tau.edf */

/* Into the folder of the format's name. Returns the remark, or "". Free it. */
char *convert_to(struct run *run, const char *format, struct export_options options);

/*
 * A line for each of a thread's events, with times in microseconds: "3-5 name >peer:tag:bytes",
 * "3 name {", "} 5", "3 counter=1". Free it.
 */
char *list_thread(const struct run *run, const struct thread *thread);

void assert_lists(const struct run *run, guint thread, const char *expected);

/* All threads list alike, and so do their lives and the metadata. */
void assert_same_runs(const struct run *one, const struct run *other);

void assert_noted(const struct run *run, const char *part);

#endif
