/*
 * The trace budget. Three quarters of a rank's share keep the beginning of its trace; the rest is
 * slots that are written in turn, and so keep its last stretch.
 */
#ifndef TAUT_CORE_BUDGET_H
#define TAUT_CORE_BUDGET_H

#include "runtime/core/thread.h"

/* Writes the thread's current chunk where the budget has room, if anywhere. */
void taut_budget_store_chunk(struct taut_thread *thread);

/* Whether to write the chunk that is current when the thread ends. */
bool taut_budget_keeps_last_chunk(struct taut_thread *thread);

void taut_budget_release(struct taut_thread *thread);

#endif
