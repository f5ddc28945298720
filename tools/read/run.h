/*
 * The model of a measured run, which analyses and exporters read. Times are nanoseconds on one
 * clock for all nodes, from the start of the first process. All text is valid, printable UTF-8.
 * Profiles and events stay on disk until they are asked for; see rows.h and replay.h.
 */
#ifndef TAUT_READ_RUN_H
#define TAUT_READ_RUN_H

#include "runtime/record/format.h"
#include "tools/error.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

enum region_role {
    REGION_APPLICATION, /* a thread's time outside every other region */
    REGION_NOT_TRACED,  /* a gap in the trace */
    REGION_OVERHEAD,    /* Taut's own writing */
    REGION_MPI,
    REGION_MPI_LIFETIME, /* MPI_Init and MPI_Finalize */
    REGION_THREAD,       /* the function that a thread began in */
    REGION_WORKER,       /* the same for a runtime's worker, whose own time is idle */
    REGION_PARALLEL,     /* a thread's share of a parallel region */
    REGION_THREAD_WAIT,  /* for another thread: a barrier, a lock, a join */
    REGION_IO,
    REGION_PHASE,
    REGION_SAMPLE,   /* a function that a sample found, in a lane of samples */
    REGION_CATEGORY, /* in a lane of categories */
    REGION_OTHER,
};

/* The first two regions of every run are the two that the model itself adds. */
struct region {
    char *name, *group;
    enum region_role role;
    char *file; /* where it is defined; "" if that is not known */
    int line;
};

/* A quantity that was read: one of the user's, memory, or an event that a meter counts. */
struct counter {
    char *name, *unit; /* the unit may be "" */
    bool is_total;     /* its readings in the trace are running totals */
};

/* A high-water mark is read as it rises, so only its greatest reading means anything. */
static inline bool counter_is_peak(const struct counter *counter)
{
    return g_str_equal(counter->name, "peak resident memory") ||
           g_str_equal(counter->name, "peak heap");
}

struct attribute {
    char *key, *value;
};

struct node {
    char *name;
    guint index;
    bool is_saved; /* its live files were, after its tasks had ended */
    bool probed;   /* its clock was compared with srun's */
    gint64 clock_error;
};

static inline bool kind_is_message(guint kind)
{
    return kind >= TAUT_KIND_SEND && kind <= TAUT_KIND_START_RECEIVE;
}

static inline bool kind_is_send(guint kind)
{
    return kind == TAUT_KIND_SEND || kind == TAUT_KIND_START_SEND;
}

static inline bool kind_is_collective(guint kind)
{
    return kind == TAUT_KIND_COLLECTIVE || kind == TAUT_KIND_START_COLLECTIVE;
}

struct communicator {
    guint index;              /* in the run; 0 stands for none */
    char *name;               /* the program's, or else its number and the call that made it */
    guint size;               /* both groups', if it has two */
    GPtrArray *members;       /* the processes that recorded it */
    GArray *member_ranks;     /* gint32: each one's rank in its own group */
    GByteArray *member_sides; /* which of two groups each is in; all 0 in a record of version 1 */
    bool is_world, is_inter;
    const struct communicator *parent; /* or NULL */
};

/* A call that was in progress when its thread was last seen. */
struct open_call {
    guint32 region, site;
    guint8 kind;
    gint32 peer;
    bool is_mpi;
    gint64 detail, start;
    const struct communicator *communicator;
    guint awaited_count;
    struct taut_awaited awaited[TAUT_MAX_AWAITED]; /* the first few that a Wait was given */
};

/* A thread of the program, or a lane beside one: its samples, its categories, a device's queue. */
struct thread {
    struct process *process;
    guint index;  /* in the run's lines, or past their end for a lane of readings */
    guint number; /* in the process, without gaps: from the first that was measured, then lanes */
    enum taut_lane lane;
    struct thread *owner;                  /* of a lane */
    struct thread *first_lane, *next_lane; /* those that it owns; its owner's next */
    char *name; /* for a line's label, such as "thread 2" or "samples of thread 0" */
    bool uses_mpi, has_scopes;
    gint64 start, end;
    bool is_whole;   /* its profile covers its life */
    guint gap_count; /* in its trace */
    bool has_open_call;
    bool is_polling; /* between fruitless polls; `open_call` is then the latest */
    struct open_call open_call;
    guint64 event_count;
    struct thread_source *source;
};

enum ending { ENDING_UNKNOWN, ENDING_EXIT, ENDING_SIGNAL };

struct process {
    struct node *node;
    char *program;
    guint index; /* in the run */
    guint rank;
    guint number; /* in the rank */
    guint world;  /* which of the run's MPI_COMM_WORLDs it is in */
    int pid;
    gint64 start, end;
    enum ending ending;
    int ending_code;    /* the exit status, or the signal */
    bool is_left_out;   /* by run_keep_ranks; only communicators still list it */
    bool is_incidental; /* a worker or tool, in a task that went on to its own end */

    /* A rank has a shell or wrapper as its process only for want of a program. */
    bool is_helper, starts_container;
    bool lost_sight; /* it was not seen to end, so it was killed or became an unmeasured program */

    bool uses_mpi, finalized;
    bool has_unseen_messages;
    gint64 work_start, work_end; /* from MPI_Init to MPI_Finalize, or else its life */
    struct thread *main_thread;  /* the one that called MPI_Init, or else the first */
    GPtrArray *threads;          /* the program's; never empty */
    GPtrArray *lanes;
    GArray *metadata; /* struct attribute */
    struct process_source *source;
};

struct run {
    char *dir;
    GPtrArray *nodes;
    GPtrArray *processes; /* by rank, then number */
    GPtrArray *threads;   /* the program's, in the same order */
    GPtrArray *lines;     /* what a timeline draws: each process's threads, then its lanes */
    GPtrArray *readings;  /* the lanes that hold only values, and are no lines */
    GPtrArray *regions;
    GPtrArray *counters; /* 0 stands for one whose name was lost */
    GPtrArray *files;    /* their paths; 0 stands for none */
    GPtrArray *communicators;
    struct sites *sites;
    guint rank_count;    /* including those that left no record */
    gint64 started_unix; /* nanoseconds */
    gint64 elapsed;
    guint64 event_count;
    bool is_damaged;
    bool is_imported; /* another tool recorded it */
    GPtrArray *notes; /* what the user must be told, each once */
    struct run_source *source;
};

/*
 * Reads a results directory's record/, or else the TAU data that `path` holds or is. What is
 * damaged or missing becomes a note.
 */
struct run *run_open(const char *path, GError **error);

/* Leaves out all other ranks. `ranks` is as ranks_normalise gives it. Fails if none is left. */
bool run_keep_ranks(struct run *run, const char *ranks, GError **error);

void run_free(struct run *run);
typedef struct run Run;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

/* The greatest `clock_error` of its nodes. */
gint64 run_clock_error(const struct run *run);

static inline const struct region *run_region(const struct run *run, guint32 region)
{
    return run->regions->pdata[region];
}

static inline const struct counter *run_counter(const struct run *run, guint32 counter)
{
    return run->counters->pdata[counter];
}

/* NULL if the process has none of that key. */
const char *process_attribute(const struct process *process, const char *key);

/* Each place in the code has a limit of its own, so a note for every rank crowds out no other. */
#define run_note(run, ...) run_note_from(G_STRLOC, run, __VA_ARGS__)
void run_note_from(const char *origin, struct run *run, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* `length` bytes, or up to a NUL, as text that the model may hold. */
char *run_clean_text(const char *bytes, gsize length);

#endif
