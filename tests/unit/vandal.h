/* Finds the blocks of a node's file, and spoils them. */
#ifndef TAUT_TESTS_VANDAL_H
#define TAUT_TESTS_VANDAL_H

#include "tools/read/blocks.h"

/* The file of a rank's node in RESULTS, raw or else packed. */
char *file_of(int rank);

/* The blocks of one type, as an array of struct block_scan. */
GArray *blocks_of(int rank, enum taut_block_type type);

void flip_byte(int rank, guint64 offset);

/* As if its space had been reserved and never written. */
void erase_block(int rank, const struct block_scan *found);

/* As if the next release had written it. */
void postdate_block(int rank, const struct block_scan *found);

#endif
