/* The decoder's lower half: from a thread's chunks to calls, which it does not nest. */
#ifndef TAUT_READ_TOKENS_H
#define TAUT_READ_TOKENS_H

#include "tools/read/decoder.h"

/* An item of the decoder's `scopes` and `inside`. */
struct scope {
    gint64 start;
    guint32 region, site;
};

void tokens_begin(struct decoder *decoder);

/* Fills `decoder->call`, and sets `in_gap` if a gap lies before it. False after the last chunk. */
bool tokens_read_call(struct decoder *decoder);

/* Drops the rest of the chunk. */
void tokens_begin_gap(struct decoder *decoder);

#endif
