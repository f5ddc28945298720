/*
 * The call paths of many threads, merged into one tree. Samples take their time out of the region
 * that they fell in, so the frames add up to the threads' lives.
 */
#ifndef TAUT_READ_STACKS_H
#define TAUT_READ_STACKS_H

#include "tools/read/rows.h"

struct stack_frame {
    guint32 caller; /* an earlier frame; 0, which is no frame, for a program */
    guint32 region; /* 0 for a program, and for the frame above a region's samples */
    GQuark name;
    guint64 time; /* its own, summed over the threads */
};

struct stacks {
    GArray *frames;
    guint most_frames; /* once there are so many, a new path's time goes to its caller */

    const struct run *run;
    GHashTable *indexes; /* by caller and name */
    GQuark *region_names;
};

struct stacks *stacks_new(const struct run *run, guint most_frames);
void stacks_free(struct stacks *stacks);

/* Changes the exclusive times of the rows. */
void stacks_add(struct stacks *stacks, const struct thread *thread, struct figures *figures);

static inline struct stack_frame *stacks_frame(const struct stacks *stacks, guint32 index)
{
    return &g_array_index(stacks->frames, struct stack_frame, index);
}

#endif
