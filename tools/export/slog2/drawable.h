/* A state, an arrow or an event, as the tree keeps it until its node is written. */
#ifndef TAUT_EXPORT_SLOG2_DRAWABLE_H
#define TAUT_EXPORT_SLOG2_DRAWABLE_H

#include "tools/export/slog2/encoding.h"

struct drawable {
    gint64 start, end;
    gint64 exclusive; /* a state's time outside those nested in it; else 0 */
    guint32 category;
    guint32 from, to; /* lines, which differ only for an arrow */
    guint8 shape;
    guint16 info_size; /* of the values that a click shows */
    guint32 info_at;   /* set by the tree */
};

static inline void weight_add(struct weight *weight, const struct drawable *drawable)
{
    weight->inclusive += (double)(drawable->end - drawable->start);
    weight->exclusive += (double)drawable->exclusive;
    weight->count++;
}

#endif
