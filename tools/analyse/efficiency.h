/* POP's efficiencies, as far as the profiles give them. */
#ifndef TAUT_ANALYSE_EFFICIENCY_H
#define TAUT_ANALYSE_EFFICIENCY_H

#include "tools/read/rows.h"

/* Of the whole run, between the end of MPI_Init and the start of MPI_Finalize; or of a phase. */
struct efficiency {
    guint32 phase; /* its region, or 0 */
    bool is_known; /* the ranks use MPI */
    double parallel, load_balance, communication;
    bool has_ideal; /* the trace has given the next two, whose product is `communication` */
    double serialisation, transfer;
    gint64 span, mean_useful, max_useful;
    guint busiest_rank;

    /* What they cannot account for: polls, between which a rank may only spin; other threads' MPI.
     */
    gint64 mean_polling, mean_elsewhere;

    /* The multiplicative scheme: hybrid = parallel * threads, and threads = serial * regions. */
    struct {
        bool is_known;    /* there are parallel regions */
        bool is_estimate; /* one of the phase's regions also runs outside it */
        double hybrid, threads, serial, regions;
        double mean_count;
        gint64 mean_serial; /* outside MPI and parallel regions */
        gint64 mean_idle;   /* of a thread, inside parallel regions */
    } team;
};

struct rank_time {
    const struct process *process; /* that stands for it */
    bool is_whole, uses_mpi;
    gint64 span, useful;
    gint64 blocked;     /* in I/O, or waiting for its other threads */
    guint team;         /* its threads in parallel regions; at least 1 */
    double peak_memory; /* the greatest sum of the peaks of processes that were alive together */
};

struct efficiencies *efficiencies_new(const struct run *run);

/*
 * A rank's span and useful time are those of the threads that stand for it: the main thread of each
 * of its MPI runs, or else of its longest process.
 */
void efficiencies_add_thread(struct efficiencies *all, const struct thread *thread,
                             const GArray *rows, bool stands_for_rank);

/*
 * After a rank's threads; fills in its times and team. One whose profile stops short would pass for
 * idle, so it has no part.
 */
void efficiencies_end_rank(struct efficiencies *all, struct rank_time *rank);

/* Frees `all`. Returns struct efficiency: the run's, then the phases' by falling span. */
GArray *efficiencies_finish(struct efficiencies *all);

#endif
