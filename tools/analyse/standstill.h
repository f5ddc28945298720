/* Where each rank was last seen, and which ranks hold up the others: for a hung or killed job. */
#ifndef TAUT_ANALYSE_STANDSTILL_H
#define TAUT_ANALYSE_STANDSTILL_H

#include "tools/analyse/rank_groups.h"
#include "tools/read/run.h"

struct standstill {
    bool has_open_calls;
    struct rank_groups *groups; /* alike ranks, with the time that they have spent in their call */
    GArray *waited_for;         /* guint ranks */
    char *verdict;              /* the same as a sentence; NULL if there are none */
};

struct standstill *standstill_find(const struct run *run);
void standstill_free(struct standstill *standstill);

#endif
