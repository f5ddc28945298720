/* Where the model's parts lie in the node files. Private to this folder. */
#ifndef TAUT_READ_SOURCE_H
#define TAUT_READ_SOURCE_H

#include "tools/read/blocks.h"
#include "tools/read/clocks.h"
#include "tools/read/import.h"

struct location {
    guint64 offset;
    guint32 file;
};

struct chunk_location {
    struct location at;
    guint32 sequence, count;
    guint8 flags;
};

struct thread_source {
    GArray *chunks; /* by sequence; the fullest first, where one was written twice */
    bool has_profile, has_final_profile;
    struct location profile_at;
    struct taut_profile_block profile;
    bool is_surveyed, has_patterns; /* the latter: some entries are named after their sites */
    bool polled_last;
    struct taut_entry open_entry; /* or that poll's */
    guint32 number, owner;        /* as recorded */
};

struct mapped_module {
    guint64 start, end, bias;
    guint32 module;
};

struct known_communicator {
    struct taut_communicator_block block;
    char *name;
};

struct process_source {
    guint64 id;
    bool has_block;
    bool is_leader; /* the task itself, whose ending is the one that Slurm reports */
    bool has_calls;
    bool has_allocated;
    double io_bytes;
    double sampled_ns;
    struct {
        guint32 counter;
        double own, inherited; /* joules; the latter from processes that are not shown */
    } energy;
    guint32 block_sequence;
    struct taut_process_block block;
    GArray *regions, *counters, *files; /* its numbers to the run's; 0 where it named none */

    GArray *modules;
    GArray *communicators; /* until they are gathered */
    struct clock_line clock;
};

struct node_source {
    struct node node;
    struct node_clock clock;
    guint64 shift; /* added to its times, modulo 2^64, where its wall clock is plainly wrong */
    GArray *task_ends;
    GArray *savings;      /* guint64: the CLOCK_MONOTONIC of each node phase, one for each step */
    bool has_torn_blocks; /* that were unreadable before packing */
    bool is_damaged;      /* since packing */
};

struct imported {
    const struct importer *importer; /* or NULL */
    void *data;
};

struct run_source {
    struct run *run;         /* for what only a later reading finds to be damaged */
    GHashTable *note_counts; /* by their origins */
    GPtrArray *paths;
    GArray *fds;
    guint open_count;
    gsize appetites; /* of all lines for chunk text; 0 until one is read */
    GHashTable *regions_by_name, *counters_by_name, *files_by_path;
    GHashTable *patterns;        /* by region: a name that its entries' sites complete */
    GHashTable *regions_by_site; /* by such a region and a site */
    GHashTable *communicators_by_id;
    guint32 fixed_regions[TAUT_REGION_MORE]; /* by number; they mean the same in every process */
    GPtrArray *dropped;                      /* processes of ranks that were left out */
    struct imported profile, trace;
    GHashTable *imported_processes, *imported_threads, *imported_nodes;
};

/* run.c: an empty run. */
struct run *run_new(const char *dir);

/* index.c: fills the run with all that the files hold, in no order. */
bool source_index(struct run *run, GError **error);

/* ranks.c: keeps the processes that belong to ranks, and puts them in order and on one clock. */
void source_arrange(struct run *run);

/* members.c: of one rank's processes, in the order of their starts, marks those to leave out. */
void source_choose_members(struct process **all, guint count, bool *unwanted);
bool source_has_calls(const struct process *process);

/* Before those: leaves out the threads that did nothing, and finds what the process did. */
void source_drop_idle_threads(const struct run *run, struct process *process);

/* alignment.c: returns the Unix time of the run's start. */
guint64 source_align_nodes(struct run *run);

/* communicators.c: gathers the processes' communicators, once their worlds are known. */
void source_gather_communicators(struct run *run);
void source_free_communicators(struct run *run);
const struct communicator *source_communicator(const struct run *run, const struct process *process,
                                               guint64 id);

bool source_load(const struct run *run, struct location at, struct taut_block *block,
                 GByteArray *payload);

/* rows.c: the entries of the thread's profile, in today's layout; none if it has no profile. */
GArray *source_load_entries(const struct run *run, const struct thread *thread);

/* ranks.c: the same, for a first look; it takes from them what placing the thread needs. */
GArray *source_survey_entries(const struct run *run, struct thread *thread);

/* lines.c: numbers and names every process's threads and lanes, and lists them in the run. */
void source_list_lines(struct run *run);

/* names.c: the run's regions, counters and files, and each process's numbers for them. */
void source_begin_names(struct run *run);
void source_free_names(struct run *run);
void source_take_name(struct run *run, struct process *process, guint32 number, const char *group,
                      const char *name);
guint32 source_region(const struct run *run, const struct process *process, guint32 number);
guint32 source_counter(const struct process *process, guint32 number);
guint32 source_file(const struct process *process, guint64 number);

/* The same as source_region, but for a region that is named after a site that was met in a profile.
 */
guint32 source_region_at(const struct run *run, const struct process *process, guint32 number,
                         guint32 site);
bool source_is_pattern(const struct run *run, guint32 region);
void source_name_by_site(struct run *run, const struct process *process,
                         const struct taut_entry *entry);
guint32 source_site(const struct run *run, const struct process *process, guint64 address);

struct node_source *node_new(struct run *run, const char *name);
struct thread *thread_new(struct process *process, guint number);
struct process *process_new(struct node *node, guint64 id);
void process_sort_threads(struct process *process);
void process_free(void *data);

#endif
