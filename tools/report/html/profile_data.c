/* The page's data from the profiles and the plan. */
#include "tools/report/html/data.h"

enum {
    FRAMES_FOR_EACH_ROW = 10,
    MOST_VALUES = 6, /* of one key of the metadata */
};

static const struct rank_time *rank_at(const struct summary *summary, guint place)
{
    return &g_array_index(summary->profile->rank_times, struct rank_time, place);
}

static json_t *ranks_json(struct page_data *data)
{
    const struct summary *summary = data->summary;
    const GPtrArray *nodes = summary->run->nodes;
    json_t *names = json_array();
    guint start = data->numbers->len;

    for (guint i = 0; i < summary->profile->ranks; i++) {
        const struct rank_time *rank = rank_at(summary, i);

        data_put(data, rank->process->rank);
        data_put(data, rank->process->node->index);
        data_put(data, summary->clusters->of_rank[i]);
        data_put(data, rank->useful);
        data_put(data, (gint64)CLAMP(rank->peak_memory, 0, 1e18));
        data_put(data, summary->waits ? summary->waits->charges.caused[rank->process->index] : 0);
    }
    for (guint i = 0; i < nodes->len; i++)
        json_array_append_new(names, data_name(data, ((const struct node *)nodes->pdata[i])->name));
    return json_pack("{so so si sf}", "list", data_list_since(data, start), "nodes", names,
                     "clusters", (int)summary->clusters->count, "widest_s",
                     summary->clusters->widest / 1e9);
}

static json_t *columns_json(struct page_data *data)
{
    const struct summary *summary = data->summary;
    json_t *list = json_array();

    for (guint i = 0; i < summary->survey->columns->len; i++) {
        const struct column *column = &g_array_index(summary->survey->columns, struct column, i);
        guint region = data_region(data, column_spread(column, summary->profile)->region);
        guint start = data->numbers->len;

        for (guint k = 0; k < summary->profile->ranks; k++)
            data_put(data, column->times[k]);
        json_array_append_new(list,
                              json_pack("{ss si si so}", "table",
                                        column->split == BY_REGION ? "regions" : "hot_functions",
                                        "row", (int)column->row, "region", (int)region, "times",
                                        data_list_since(data, start)));
    }
    return list;
}

static json_t *matrix_json(struct page_data *data)
{
    const struct survey *survey = data->summary->survey;
    guint start = data->numbers->len;

    if (!survey->matrix)
        return json_null();
    for (guint i = 0; i < survey->side * survey->side; i++) {
        data_put(data, (gint64)survey->matrix[i].messages);
        data_put(data, (gint64)survey->matrix[i].bytes);
    }
    return json_pack("{si si so}", "side", (int)survey->side, "block", (int)survey->block, "cells",
                     data_list_since(data, start));
}

static int by_falling_time(const void *a, const void *b)
{
    return COMPARE(*(const double *)b, *(const double *)a);
}

/* The time that a frame must exceed for no more than `most` to be shown. */
static double narrowest(const double *totals, guint count, guint most)
{
    if (count <= most)
        return 0;

    g_autoptr(GArray) sorted =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(double)), totals, count);

    g_array_sort(sorted, by_falling_time);
    return g_array_index(sorted, double, most);
}

static json_t *flame_json(struct page_data *data)
{
    const struct stacks *stacks = data->summary->survey->stacks;
    guint count = stacks->frames->len;
    double *totals = g_new0(double, count);
    guint *places = g_new0(guint, count);
    json_t *frames = json_array();

    for (guint i = count - 1; i > 0; i--) {
        totals[i] += (double)stacks_frame(stacks, i)->time;
        totals[stacks_frame(stacks, i)->caller] += totals[i];
    }

    double least = narrowest(totals, count, data->room * FRAMES_FOR_EACH_ROW);

    for (guint i = 1; i < count; i++) {
        const struct stack_frame *frame = stacks_frame(stacks, i);

        if (totals[i] <= least)
            continue;
        json_array_append_new(
            frames, json_pack("[iiffo]", (int)places[frame->caller],
                              (int)data_region(data, frame->region), totals[i], (double)frame->time,
                              frame->region ? json_null()
                                            : data_name(data, g_quark_to_string(frame->name))));
        places[i] = (guint)json_array_size(frames);
    }
    g_free(totals);
    g_free(places);
    return json_pack("{so sf sb}", "frames", frames, "least_s", least / 1e9, "is_full",
                     count >= stacks->most_frames);
}

static json_t *values_json(const struct page_data *data, const char *key)
{
    g_autoptr(RankGroups) groups = rank_groups_new();
    json_t *values = json_array();

    for (guint i = 0; i < data->summary->profile->ranks && groups->list->len <= MOST_VALUES; i++) {
        const struct process *process = rank_at(data->summary, i)->process;
        const char *value = process_attribute(process, key);

        if (value)
            rank_groups_add(groups, process->rank, process->rank, value);
    }

    bool varies = groups->list->len > MOST_VALUES;

    for (guint i = 0; i < (varies ? 1 : groups->list->len); i++) {
        const struct rank_group *group = groups->list->pdata[i];
        g_autofree char *ranks = rank_group_name(group);

        json_array_append_new(values, json_pack("[so]", ranks, data_name(data, group->saying)));
    }
    return json_pack("{so so sb}", "key", data_name(data, key), "values", values, "varies", varies);
}

static json_t *metadata_json(const struct page_data *data)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    json_t *list = json_array();

    for (guint i = 0; i < data->summary->profile->ranks; i++) {
        const GArray *metadata = rank_at(data->summary, i)->process->metadata;

        for (guint k = 0; k < metadata->len && json_array_size(list) < data->room / 4; k++) {
            char *key = g_array_index(metadata, struct attribute, k).key;

            if (g_hash_table_add(seen, key))
                json_array_append_new(list, values_json(data, key));
        }
    }
    return list;
}

static json_t *standstill_json(const struct page_data *data)
{
    const struct standstill *standstill = data->summary->standstill;

    if (!standstill->has_open_calls || data->summary->coverage->is_complete)
        return json_null();

    json_t *groups = json_array();

    for (guint i = 0; i < MIN(standstill->groups->list->len, data->room); i++) {
        const struct rank_group *group = standstill->groups->list->pdata[i];
        g_autofree char *ranks = rank_group_name(group);

        json_array_append_new(
            groups, json_pack("{ss so sf}", "ranks", ranks, "place", data_name(data, group->saying),
                              "time_s", group->least <= group->most ? seconds(group->most) : 0));
    }
    return json_pack("{so ss?}", "groups", groups, "verdict", standstill->verdict);
}

void data_add_profile(struct page_data *data)
{
    const struct summary *summary = data->summary;
    g_autofree char *yaml = summary->plan ? experiment_to_yaml(summary->plan->experiment) : NULL;
    g_autofree char *settings = g_utf8_make_valid(yaml ? yaml : "", -1);
    g_autofree char *base = g_path_get_basename(summary->run->dir);
    g_autofree char *folder = run_clean_text(base, G_MAXSIZE);
    const char *program = summary->profile->ranks ? rank_at(summary, 0)->process->program : "";
    json_t *root = data->root;

    json_object_set_new(root, "version", json_string(PACKAGE_VERSION));
    json_object_set_new(root, "program", data_name(data, *program ? program : folder));
    json_object_set_new(root, "is_imported", json_boolean(summary->run->is_imported));
    json_object_set_new(root, "settings", json_string(settings));
    json_object_set_new(root, "by_rank", ranks_json(data));
    json_object_set_new(root, "columns", columns_json(data));
    json_object_set_new(root, "matrix", matrix_json(data));
    json_object_set_new(root, "flame", flame_json(data));
    json_object_set_new(root, "metadata", metadata_json(data));
    json_object_set_new(root, "standstill", standstill_json(data));
}
