/* The greatest sum of weights, over things that each last for a time, at any one moment. */
#ifndef TAUT_ANALYSE_OVERLAP_H
#define TAUT_ANALYSE_OVERLAP_H

#include <glib.h>

GArray *overlap_new(void);
void overlap_add(GArray *overlap, gint64 start, gint64 end, double weight);

/* Empties it. */
double overlap_take_most(GArray *overlap);

#endif
