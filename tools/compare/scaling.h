/* Runs of one program at several sizes, against the smallest. docs/comparing.md has the formulas.
 */
#ifndef TAUT_COMPARE_SCALING_H
#define TAUT_COMPARE_SCALING_H

#include "tools/compare/cells.h"

/* POP counts an efficiency from here up as acceptable. */
#define SCALING_ACCEPTABLE 0.8

/* One size. Figures that are not known are NAN. */
struct point {
    const struct digest *run; /* of that size's runs, the one with the median time */
    guint repeats;
    gint64 fastest, slowest;
    double speedup, ideal_speedup, efficiency; /* of the elapsed time */
    double global, computation;
};

/* A region or sampled function that does not scale. */
struct laggard {
    const struct entry *entry; /* at the largest size */
    double excess;             /* over its ideal time there */
    char *sentence;
};

struct scaling {
    bool is_weak, has_threads;
    GArray *points;   /* at least two, by rising size */
    GArray *laggards; /* by falling excess */
    GPtrArray *notes;
};

/* `digests` must outlive it. Runs with a flaw are left out, with a note. */
struct scaling *scaling_new(const GPtrArray *digests, bool is_weak, GError **error);

static inline const struct point *scaling_point(const struct scaling *scaling, guint index)
{
    return &g_array_index(scaling->points, struct point, index);
}

/* The time of one thread in the entry of `like`'s name, at that point; 0 if it has none. */
double scaling_time(const struct scaling *scaling, guint index, const struct entry *like);

/* The same if it scaled perfectly. */
double scaling_ideal_time(const struct scaling *scaling, guint index, const struct entry *like);

void scaling_free(struct scaling *scaling);
typedef struct scaling Scaling;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scaling, scaling_free)

/* scaling_tables.c. The efficiencies are POP's tree, in its order. */
enum { SCALING_FACTORS = FACTOR_COUNT + 2 };

struct scaling_factor {
    const char *key, *title;
    int depth;
    double value;
};

struct scaling_factor scaling_factor(const struct point *point, int index);

char *scaling_title(const struct scaling *scaling);
void scaling_append(GString *text, const struct scaling *scaling, guint most_laggards);

/* The tables of times and of efficiencies alone. */
void scaling_append_tables(GString *text, const struct scaling *scaling);
void scaling_write_csv(const struct scaling *scaling, FILE *out);
void scaling_write_regions(const struct scaling *scaling, FILE *out);

/* scaling_page.c: one HTML file that needs no other. */
char *scaling_page(const struct scaling *scaling, guint most_laggards);

#endif
