#include "tools/analyse/rank_groups.h"

enum { MAX_RANGES = 8 };

struct range {
    guint first, last;
};

static void group_free(void *data)
{
    struct rank_group *group = data;

    g_array_unref(group->ranges);
    g_free(group->saying);
    g_free(group);
}

struct rank_groups *rank_groups_new(void)
{
    struct rank_groups *groups = g_new(struct rank_groups, 1);

    groups->list = g_ptr_array_new_with_free_func(group_free);
    groups->by_saying = g_hash_table_new(g_str_hash, g_str_equal);
    return groups;
}

void rank_groups_free(struct rank_groups *groups)
{
    g_hash_table_unref(groups->by_saying);
    g_ptr_array_unref(groups->list);
    g_free(groups);
}

struct rank_group *rank_groups_add(struct rank_groups *groups, guint first, guint last,
                                   const char *saying)
{
    struct rank_group *group = g_hash_table_lookup(groups->by_saying, saying);

    if (!group) {
        group = g_new(struct rank_group, 1);
        *group = (struct rank_group){
            g_strdup(saying), g_array_new(FALSE, FALSE, sizeof(struct range)), .least = G_MAXINT64};
        g_ptr_array_add(groups->list, group);
        g_hash_table_insert(groups->by_saying, group->saying, group);
    }

    GArray *ranges = group->ranges;
    struct range *latest =
        ranges->len ? &g_array_index(ranges, struct range, ranges->len - 1) : NULL;

    if (latest && latest->last >= last)
        return group;
    group->count += last - first + 1;
    if (latest && latest->last + 1 == first)
        latest->last = last;
    else
        g_array_append_val(ranges, ((struct range){first, last}));
    return group;
}

char *rank_group_name(const struct rank_group *group)
{
    GString *text = g_string_new(group->count == 1 ? "rank " : "ranks ");

    for (guint i = 0; i < MIN(group->ranges->len, MAX_RANGES); i++) {
        const struct range *range = &g_array_index(group->ranges, struct range, i);

        g_string_append_printf(text, "%s%u", i ? "," : "", range->first);
        if (range->last > range->first)
            g_string_append_printf(text, "-%u", range->last);
    }
    if (group->ranges->len > MAX_RANGES)
        g_string_append_printf(text, ",... (%u in all)", group->count);
    return g_string_free(text, FALSE);
}
