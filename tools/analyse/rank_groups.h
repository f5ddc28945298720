/* Gathers ranks of which the same thing is to be said. */
#ifndef TAUT_ANALYSE_RANK_GROUPS_H
#define TAUT_ANALYSE_RANK_GROUPS_H

#include <glib.h>

struct rank_group {
    char *saying;
    GArray *ranges;
    guint count;
    gint64 least, most; /* for the caller: the span of some time over the group */
};

struct rank_groups {
    GPtrArray *list; /* in the order of their first ranks */
    GHashTable *by_saying;
};

struct rank_groups *rank_groups_new(void);

void rank_groups_free(struct rank_groups *groups);
typedef struct rank_groups RankGroups;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RankGroups, rank_groups_free)

/* Ranks must come in rising order. */
struct rank_group *rank_groups_add(struct rank_groups *groups, guint first, guint last,
                                   const char *saying);

/* "rank 3" or "ranks 0-2,8", cut short if it is long. Free it. */
char *rank_group_name(const struct rank_group *group);

#endif
