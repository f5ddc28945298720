#include "tools/analyse/clusters.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 3, ALIKE_PERCENT = 10 };

struct search {
    const gint64 *const *features;
    guint width, ranks, count;
    double *means; /* by cluster, then feature */
    guint8 *of_rank;
    double *distances; /* of each rank from its cluster's mean */
};

static double distance(const struct search *search, guint rank, guint cluster)
{
    const double *mean = &search->means[(gsize)cluster * search->width];
    double sum = 0;

    for (guint i = 0; i < search->width; i++)
        sum += fabs((double)search->features[i][rank] - mean[i]);
    return sum / 2;
}

static void assign(struct search *search)
{
    for (guint rank = 0; rank < search->ranks; rank++) {
        double least = INFINITY;

        for (guint cluster = 0; cluster < search->count; cluster++) {
            double apart = distance(search, rank, cluster);

            if (apart < least) {
                least = apart;
                search->of_rank[rank] = (guint8)cluster;
            }
        }
    }
}

/* Returns the rank that is farthest from its cluster's new mean. */
static guint average(struct search *search)
{
    guint sizes[MAX_CLUSTERS] = {0}, farthest = 0;

    memset(search->means, 0, sizeof(double) * search->count * search->width);
    for (guint rank = 0; rank < search->ranks; rank++)
        sizes[search->of_rank[rank]]++;
    for (guint i = 0; i < search->width; i++)
        for (guint rank = 0; rank < search->ranks; rank++)
            search->means[search->of_rank[rank] * search->width + i] +=
                (double)search->features[i][rank] / sizes[search->of_rank[rank]];
    for (guint rank = 0; rank < search->ranks; rank++) {
        search->distances[rank] = distance(search, rank, search->of_rank[rank]);
        farthest = search->distances[rank] > search->distances[farthest] ? rank : farthest;
    }
    return farthest;
}

/* Numbers the clusters that have a rank, and finds their typical ranks. */
static void conclude(const struct search *search, struct clusters *clusters)
{
    guint numbers[MAX_CLUSTERS] = {0};

    for (guint rank = 0; rank < search->ranks; rank++) {
        guint *number = &numbers[search->of_rank[rank]];

        if (!*number) {
            clusters->typical[clusters->count] = rank;
            *number = ++clusters->count;
        }
        clusters->of_rank[rank] = (guint8)(*number - 1);
        clusters->widest = MAX(clusters->widest, search->distances[rank]);
        if (search->distances[rank] < search->distances[clusters->typical[*number - 1]])
            clusters->typical[*number - 1] = rank;
    }
}

struct clusters *clusters_find(const GPtrArray *features, guint ranks)
{
    struct clusters *clusters = g_malloc0(sizeof *clusters + ranks);
    double *means = g_new0(double, (gsize)MAX_CLUSTERS * features->len + 1);
    double *distances = g_new0(double, ranks + 1);
    struct search search = {(const gint64 *const *)features->pdata,
                            features->len,
                            ranks,
                            1,
                            means,
                            clusters->of_rank,
                            distances};
    guint farthest = average(&search);
    double alike = 0;

    for (guint i = 0; i < search.width; i++)
        alike += means[i] * ALIKE_PERCENT / 100;
    while (search.count < MAX_CLUSTERS && distances[farthest] > alike) {
        for (guint i = 0; i < search.width; i++)
            means[search.count * search.width + i] = (double)search.features[i][farthest];
        search.count++;
        for (int round = 0; round < ROUNDS; round++) {
            assign(&search);
            farthest = average(&search);
        }
    }
    conclude(&search, clusters);
    g_free(means);
    g_free(distances);
    return clusters;
}
