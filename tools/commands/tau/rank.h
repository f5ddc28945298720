/* Where a launcher has put this process, found without MPI. */
#ifndef TAUT_COMMANDS_TAU_RANK_H
#define TAUT_COMMANDS_TAU_RANK_H

#include "tools/error.h"

struct launched_rank {
    bool has_launcher;
    guint rank, size;
    char launch[16]; /* the same in all the ranks of one launch, and in no other launch */
};

struct launched_rank launched_rank_find(void);

#endif
