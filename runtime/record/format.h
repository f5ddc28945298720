/* The layout of a node's file in record/. docs/record-format.md is the specification. */
#ifndef TAUT_RECORD_FORMAT_H
#define TAUT_RECORD_FORMAT_H

#include <stdint.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the record is little-endian");

#define TAUT_MAGIC 0x545541d4u /* "\xd4AUT" */
#define TAUT_FORMAT_VERSION 2
#define TAUT_BLOCK_ALIGNMENT 8
#define TAUT_BLOCK_MAX_BYTES (64u << 20)
#define TAUT_RAW_SUFFIX ".raw"
#define TAUT_PACKED_SUFFIX ".taut"

enum taut_block_type {
    TAUT_BLOCK_PROCESS = 1,  /* struct taut_process_block */
    TAUT_BLOCK_REGIONS,      /* uint32 first number, then "group\0name\0" for each */
    TAUT_BLOCK_MODULE,       /* struct taut_module_block, then the path */
    TAUT_BLOCK_COMMUNICATOR, /* struct taut_communicator_block, then any name */
    TAUT_BLOCK_PROFILE,      /* struct taut_profile_block, then `count` struct taut_entry */
    TAUT_BLOCK_EVENTS,       /* struct taut_chunk, tokens, then `count` struct taut_times */
    TAUT_BLOCK_CLOCK,        /* struct taut_clock_sample */
    TAUT_BLOCK_NODE_END,     /* struct taut_clock_sample, then `count` struct taut_task_end */
    TAUT_BLOCK_NOTE,         /* text for the user: why something was not measured */
    TAUT_BLOCK_THREAD,       /* struct taut_thread_block, then any name */
    TAUT_BLOCK_METADATA,     /* "key\0value"; of one key, the last in the file counts */
};

enum taut_block_flag {
    TAUT_BLOCK_PACKED = 1,   /* the payload is a zstd frame */
    TAUT_BLOCK_RESUMED = 2,  /* events: calls before this chunk were not traced */
    TAUT_BLOCK_LAST = 4,     /* events, profile: the thread made no call after these */
    TAUT_BLOCK_DOUBTFUL = 8, /* events: has a wildcard or cancelled receive */
};

struct taut_block {
    uint32_t magic;
    uint16_t version;
    uint8_t type;
    uint8_t flags;
    uint32_t length; /* of the payload */
    uint32_t span;   /* reserved for header and payload; the rest of it means nothing */
    uint64_t process;
    uint32_t thread;
    uint32_t sequence; /* events: the chunk's number; process: the highest one counts */
    uint64_t payload_sum;
    uint32_t count;
    uint32_t header_sum;
};

struct taut_clock_sample {
    uint64_t ticks;
    uint64_t monotonic_ns;
    uint64_t realtime_ns;
    uint64_t reference_ns; /* the clock responder's time at `ticks`; 0 if it was not asked */
    uint32_t round_trip_ns;
    uint32_t is_counter; /* ticks of the CPU's counter and of the kernel do not compare */
};

struct taut_task_end {
    int32_t task;
    int32_t wait_status;
    uint64_t monotonic_ns;
};

enum taut_process_flag {
    TAUT_PROCESS_EXITED = 1,
    TAUT_PROCESS_MPI = 2,        /* `rank` and `ranks` are those of MPI_COMM_WORLD */
    TAUT_PROCESS_KILLED = 4,     /* `exit_status` is the signal */
    TAUT_PROCESS_HELPER = 8,     /* a shell or a wrapper, by its name */
    TAUT_PROCESS_CONTAINER = 16, /* a helper that starts a program in another root */
    TAUT_PROCESS_UNORDERED = 32, /* a thread with no record sent or received: pair nothing */
};

/* The task number of the command that `taut run` started. */
#define TAUT_TASK_COMMAND (-2)

struct taut_process_block {
    struct taut_clock_sample started;
    struct taut_clock_sample latest;
    uint64_t world; /* tells apart the MPI runs that share a results directory */
    int32_t pid;
    int32_t task; /* Slurm's task number, TAUT_TASK_COMMAND, or -1 */
    int32_t rank;
    int32_t ranks;
    uint32_t flags;
    int32_t exit_status;
    uint64_t init_start, init_end, finalize_start; /* ticks; 0 until reached */
    uint32_t init_thread;
    uint32_t unused;
    char program[64];
};

struct taut_module_block {
    uint64_t start, end; /* of the mapped addresses */
    uint64_t bias;       /* mapped address minus ELF address */
    uint8_t build_id_length;
    uint8_t build_id[39];
};

struct taut_communicator_block {
    uint64_t id, parent;
    int32_t rank, size, remote_size;
    uint16_t region; /* the call that made it */
    uint16_t side;   /* of two groups: 1 in the one whose rank 0 has the higher world rank */
};

/* A lane is recorded as a thread is, but holds what went on beside one. */
enum taut_lane {
    TAUT_LANE_NONE, /* a thread of the program */
    TAUT_LANE_SAMPLES,
    TAUT_LANE_CATEGORIES,
    TAUT_LANE_DEVICE,   /* a stream or queue */
    TAUT_LANE_READINGS, /* values alone */
};

struct taut_thread_block {
    uint32_t lane;
    uint32_t owner; /* of a lane: the thread that it belongs to */
};

#define TAUT_COMMUNICATOR_WORLD 1
#define TAUT_NO_PEER (-1)
#define TAUT_ANY (-2) /* a wildcard source or tag */

/* Taut's own writing, and all calls while measurement is paused; probes take the numbers after. */
#define TAUT_REGION_FLUSH 0
#define TAUT_REGION_PAUSED 1

/* Below this, a number means the same in every process. This one stands for all that found no room.
 */
#define TAUT_REGION_MORE 704
#define TAUT_NAME_MORE "(more regions)"

/*
 * A name is "text", or "text\tfile\tline", or for a counter "text\tunit". In a region's text, these
 * stand for the function that holds the entry's site, and for that with its file and line.
 */
#define TAUT_NAME_FUNCTION "\1"
#define TAUT_NAME_PLACE "\2"

/* The names in these groups are not those of regions. */
#define TAUT_GROUP_FILE "file"
#define TAUT_GROUP_VALUE "value" /* a counter whose readings each stand alone */
#define TAUT_GROUP_TOTAL "total" /* one whose readings are running totals */

/* A meter with this unit is of the whole node and of no region, and its total is in millionths. */
#define TAUT_UNIT_JOULES "J"

/* What a call does, which gives its `detail` a meaning. */
enum taut_kind {
    TAUT_KIND_PLAIN,            /* detail: bytes received */
    TAUT_KIND_SEND,             /* detail: the tag, as for the next three */
    TAUT_KIND_RECEIVE,          /* posted and completed in one call */
    TAUT_KIND_START_SEND,       /* takes the next request number */
    TAUT_KIND_START_RECEIVE,    /* likewise; bytes is the capacity */
    TAUT_KIND_COLLECTIVE,       /* peer: the root; detail: bytes received */
    TAUT_KIND_START_COLLECTIVE, /* likewise, and takes the next request number */
    TAUT_KIND_FILE,             /* as plain; the communicator is the number of a file's name */
    TAUT_KIND_LAUNCH,           /* may start work on a device; detail: its number, or 0 */
    TAUT_KIND_KERNEL,           /* that work; detail: its launch's number, as for the next three */
    TAUT_KIND_TO_DEVICE,        /* a copy from the host, whose bytes count as sent */
    TAUT_KIND_TO_HOST,          /* they count as received */
    TAUT_KIND_ON_DEVICE,        /* a fill, or a copy in or between devices; they count as sent */
    TAUT_KIND_SCOPE,            /* a region that may hold others, entered and left apart */
    TAUT_KIND_VALUE,            /* a reading of the counter that the region names */
    TAUT_KIND_EXTREMES,         /* the entry after a value's */
    TAUT_KIND_METER,            /* what that counter rose by in the parent entry itself */
    TAUT_KIND_HEAP,             /* what a site allocated and what was freed of that */
    TAUT_KIND_PART = 0x80, /* added to the above: one of a call's several operations, untimed */
};

struct taut_counters {
    uint64_t calls;
    union {
        struct {
            uint64_t ticks, sent, received;
        };
        struct {
            uint64_t ticks;   /* of its finished visits */
            uint64_t since;   /* when the latest began; TAUT_UNTIMED once they are only counted */
            uint64_t untimed; /* further calls, which were only counted */
        } scope;
        struct {
            double sum, squares;
        } value;
        struct {
            double least, most;
        } extremes;
        struct {
            uint64_t total;
        } meter;
        struct {
            uint64_t bytes, frees, freed_bytes;
        } heap;
    };
};

#define TAUT_UNTIMED UINT64_MAX

/* One row of a thread's profile. */
struct taut_entry {
    struct taut_counters counters;
    uint64_t site; /* a return address, or 0 */
    uint64_t communicator;
    int32_t peer; /* a rank in MPI_COMM_WORLD */
    uint16_t region;
    uint8_t kind;
    uint8_t size_class; /* 0 for no bytes, else the number of bits in their count */
    uint32_t parent;    /* one more than the index of the scope that it is in, or 0 */
    uint32_t category;  /* the number of its name, or 0 */
};

/* In version 1, an entry ends before its parent. */
#define TAUT_ENTRY_BYTES_1 56

/* With no call open, an `open_detail` of this less an entry's index says that the last was a poll.
 */
#define TAUT_LAST_POLL ((int64_t)-3)

#define TAUT_MAX_AWAITED 8

/* A message that a blocking Wait was given. */
struct taut_awaited {
    int32_t peer, tag;
    uint32_t kind;
};

struct taut_profile_block {
    struct taut_clock_sample saved;
    uint64_t first_ticks;
    uint64_t last_ticks; /* when the thread ended; 0 if it was not seen to */
    uint64_t open_start;
    int64_t open_detail;
    uint32_t open_entry; /* one more than the index of the call in progress, or 0 */
    uint32_t open_scope; /* the same for the innermost scope */
    struct taut_awaited awaited[TAUT_MAX_AWAITED]; /* of an open Wait: `open_detail` of them */
};

#define TAUT_CHUNK_BYTES 32768
#define TAUT_MAX_DEPTH 256 /* of scopes */

struct taut_chunk {
    uint64_t base_ticks; /* the first call's gap counts from here */
};

/* A call's distance from the end of the previous one, and its length. Stored last call first. */
struct taut_times {
    uint16_t gap, duration;
};
#define TAUT_TIME_ESCAPE 0xffff /* the value is a varint in the tokens */

/* Tokens from TAUT_TOKEN_FIRST_SYMBOL up are that, plus 4 * symbol, plus TAUT_NEW_* bits. */
enum taut_token {
    TAUT_TOKEN_DEFINE = 1,     /* region, kind, site, communicator, peer: the next symbol */
    TAUT_TOKEN_SUM,            /* direction, communicator, peer, sum */
    TAUT_TOKEN_REQUEST_NUMBER, /* the number of the latest request */
    TAUT_TOKEN_COMPLETE,       /* age */
    TAUT_TOKEN_COMPLETE_SHORT, /* age, bytes: a receive that did not fill its buffer */
    TAUT_TOKEN_COMPLETE_WILD,  /* age, bytes, peer, tag */
    TAUT_TOKEN_CANCEL,         /* age */
    TAUT_TOKEN_CANCELLED,      /* age */
    TAUT_TOKEN_MORE_POLLS,     /* struct taut_polls; follows the call that it extends */
    TAUT_TOKEN_LOST_ORDER,     /* a message went unrecorded: pair no later one of this process */
    TAUT_TOKEN_LEAVE,          /* of the innermost scope; it takes a pair of times */
    TAUT_TOKEN_INSIDE,         /* region, site: a scope that was open as the chunk began */
    TAUT_TOKEN_FIRST_SYMBOL = 32,
};
#define TAUT_NEW_BYTES 1
#define TAUT_NEW_DETAIL 2

/* Fixed in width, because it is updated in place while the run of polls lasts. */
struct __attribute__((packed)) taut_polls {
    uint32_t count;
    uint32_t ticks; /* spent inside them */
    uint32_t until; /* from the end of the extended call to the end of the latest */
    uint16_t symbol;
};

enum taut_direction { TAUT_SENT, TAUT_RECEIVED, TAUT_COLLECTIVES };

/*
 * What a message adds to the sum of its (communicator, peer, direction). Equal sums at both ends
 * mean equal counts for every tag, which is how pairing resumes after a gap.
 */
static inline uint64_t taut_tag_weight(int64_t tag)
{
    uint64_t mixed = ((uint64_t)tag + 1) * 0x9e3779b97f4a7c15u;

    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93u;
    return (mixed ^ mixed >> 29) | 1;
}

#endif
