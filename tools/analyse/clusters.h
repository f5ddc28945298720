/*
 * Ranks that behave alike. Two ranks differ by the time that would have to move between regions to
 * make their profiles equal. Clusters are split until no rank differs from its cluster's mean by
 * more than a tenth of a rank's time, or there are MAX_CLUSTERS.
 */
#ifndef TAUT_ANALYSE_CLUSTERS_H
#define TAUT_ANALYSE_CLUSTERS_H

#include <glib.h>

#define MAX_CLUSTERS 8

/* Ranks are given by their places in the features. */
struct clusters {
    guint count;                 /* they are in the order of their first ranks */
    guint typical[MAX_CLUSTERS]; /* the rank nearest to each one's mean */
    double widest;               /* the most by which a rank differs from its cluster's mean */
    guint8 of_rank[];
};

/* Each feature is an array of gint64, with a time for each rank. Free the result with g_free. */
struct clusters *clusters_find(const GPtrArray *features, guint ranks);

#endif
