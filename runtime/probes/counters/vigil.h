/*
 * The program may put a file of its own at any descriptor's number, so a thread checks a counter's
 * before it reads there. That takes a system call, but so does replacing one: a thread that was
 * away for less time than the quickest of them takes has not done it, and needs no check.
 */
#ifndef TAUT_COUNTERS_VIGIL_H
#define TAUT_COUNTERS_VIGIL_H

#include "runtime/record/clock.h"

/* Zeroed at first. */
struct vigil {
    uint64_t left_ticks; /* when the thread last had its descriptors; 0 if it has used none */
    unsigned unchecked;  /* readings in a row */
};

/* A stretch of fewer ticks holds no system call; and that length, rounded up. */
extern uint64_t vigil_brief_ticks, vigil_brief_ns;

void vigil_calibrate(void);

static inline bool vigil_was_brief(const struct vigil *vigil)
{
    return vigil->left_ticks && taut_clock_ticks() - vigil->left_ticks < vigil_brief_ticks;
}

/* Another thread may replace a descriptor at any time, so the checks never cease altogether. */
static inline bool vigil_needs_check(struct vigil *vigil, bool was_brief)
{
    const unsigned most_unchecked = 32;

    vigil->unchecked = was_brief && vigil->unchecked < most_unchecked ? vigil->unchecked + 1 : 0;
    return vigil->unchecked == 0;
}

static inline void vigil_leave(struct vigil *vigil, bool has_descriptors)
{
    vigil->left_ticks = has_descriptors ? taut_clock_ticks() : 0;
}

#endif
