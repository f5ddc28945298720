/* A probe that needs no MPI: it puts the calls that a test describes through the event path. */
#ifndef TAUT_TESTS_MOCK_PROBE_H
#define TAUT_TESTS_MOCK_PROBE_H

#include <stdbool.h>
#include <stdint.h>

#include "runtime/record/format.h"

enum mock_region {
    MOCK_SEND = TAUT_REGION_PAUSED + 1,
    MOCK_RECV,
    MOCK_ISEND,
    MOCK_IRECV,
    MOCK_WAITALL,
    MOCK_CANCEL,
    MOCK_TEST,
    MOCK_IPROBE,
    MOCK_BARRIER,
    MOCK_HOSTILE,
    MOCK_REGION_END,
};

enum { MOCK_COMMUNICATORS = 3, MOCK_RANKS = 8 };

extern const char *const mock_names[MOCK_REGION_END];

struct mock_call {
    int64_t start, end; /* true times, for the fake clock */
    enum mock_region region;
    uint64_t site;
    uint64_t communicator; /* below MOCK_COMMUNICATORS */
    int32_t peer;
    uint64_t bytes;
    int64_t tag; /* the detail, in a call that is no message */
};

struct mock_request {
    struct mock_call call; /* that began it */
    uint64_t number;
    bool is_cancelling;

    /* A receive's outcome, which the test sets. */
    bool is_cancelled;
    int32_t source, tag;
    uint64_t bytes;
};

/* Starts the record, and passes MPI_Init at the present moment. */
void mock_init(int rank, int ranks, bool has_fake_clock);
void mock_finalize(int64_t time);

/* The two halves of mock_call. MOCK_TEST and MOCK_IPROBE are polls that find nothing. */
void mock_enter(const struct mock_call *call);
void mock_leave(const struct mock_call *call);
void mock_call(struct mock_call call);

/* Of `request->call`, which is a MOCK_ISEND or a MOCK_IRECV. */
void mock_start(struct mock_request *request);

/* These go between the halves of a call. */
void mock_cancel(struct mock_request *request);
void mock_complete(const struct mock_request *request);

/* `group` is as the runtime's: "user", "function", "phase"... Any is throttled if the settings ask.
 */
void mock_scope_enter(int64_t time, const char *group, const char *name);
void mock_scope_leave(int64_t time);

/* A reading of a counter; with `is_total`, of a running total. */
void mock_value(int64_t time, const char *name, double value, bool is_total);

/* `name` may be NULL. The thread then has a lane of categories. */
void mock_category(int64_t time, const char *name);

/* Ends the chunk as if it were full, inside a call or between two. */
void mock_end_chunk(void);

#endif
