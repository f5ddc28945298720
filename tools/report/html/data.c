#include "tools/report/html/data.h"

#include <string.h>

#include "tools/read/sites.h"

enum { LISTED_FOR_EACH_ROW = 20 }; /* regions, or sites */

void data_put(struct page_data *data, gint64 number)
{
    guint8 bytes[10];
    guint count = 0;

    for (number = MAX(number, 0); number >= 0x80; number >>= 7)
        bytes[count++] = (guint8)(number | 0x80);
    bytes[count++] = (guint8)number;
    g_byte_array_append(data->numbers, bytes, count);
}

json_t *data_list_since(const struct page_data *data, guint start)
{
    return json_pack("[II]", (json_int_t)start, (json_int_t)data->numbers->len);
}

json_t *data_name(const struct page_data *data, const char *name)
{
    const char *end;

    if (g_utf8_validate(name, (gssize)strnlen(name, data->room), &end) && !*end)
        return json_string(name);
    return json_pack("s%+", name, (size_t)(end - name), "…");
}

static const char *sort_of(const struct region *region)
{
    if (region->role == REGION_NOT_TRACED)
        return "gap";
    if (region->role == REGION_MPI_LIFETIME)
        return "lifetime";
    if (region->role == REGION_WORKER)
        return "idle";
    return region_is_io(region) ? "io" : region_holds_up(region) ? "holdup" : "work";
}

static json_t *region_json(const struct page_data *data, const struct region *region)
{
    return json_pack("{so so si ss}", "name", data_name(data, region->name), "group",
                     data_name(data, region->group), "colour", (int)export_colour(region), "sort",
                     sort_of(region));
}

/* The second place stands for all the work that finds no room. */
guint data_region(struct page_data *data, guint32 index)
{
    const struct region *region = run_region(data->summary->run, index);
    gsize listed = json_array_size(data->regions);

    if (!data->region_places[index]) {
        if (listed >= (gsize)data->room * LISTED_FOR_EACH_ROW * (region_holds_up(region) ? 2 : 1))
            return 1;
        json_array_append_new(data->regions, region_json(data, region));
        data->region_places[index] = (guint32)listed + 1;
    }
    return data->region_places[index] - 1;
}

guint data_site(struct page_data *data, guint32 site)
{
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(data->site_places, GUINT_TO_POINTER(site)));

    if (!place && json_array_size(data->sites) < (gsize)data->room * LISTED_FOR_EACH_ROW) {
        g_autofree char *name = sites_describe(data->summary->run->sites, site);

        json_array_append_new(data->sites, data_name(data, name));
        place = (guint)json_array_size(data->sites);
        g_hash_table_insert(data->site_places, GUINT_TO_POINTER(site), GUINT_TO_POINTER(place));
    }
    return place ? place - 1 : 0;
}

static void cut_names(const struct page_data *data, json_t *row)
{
    for (void *at = json_object_iter(row); at; at = json_object_iter_next(row, at)) {
        const json_t *value = json_object_iter_value(at);

        if (json_string_length(value) > data->room)
            json_object_iter_set_new(row, at, data_name(data, json_string_value(value)));
    }
}

/* Cuts the tables among the members of `object` to the room, and lists those in `cut`, if any. */
static void cut_tables(const struct page_data *data, json_t *object, json_t *cut)
{
    const char *key;
    json_t *table;

    json_object_foreach(object, key, table)
    {
        if (json_array_size(table) > data->room)
            json_array_append_new(cut, json_string(key));
        while (json_array_size(table) > data->room)
            json_array_remove(table, json_array_size(table) - 1);
        for (gsize i = 0; i < json_array_size(table) && strcmp(key, "findings") != 0; i++)
            cut_names(data, json_array_get(table, i));
    }
}

void data_make(struct page_data *data, const struct summary *summary, guint room)
{
    json_t *cut = json_array();
    struct region others = {"other regions", "other", REGION_OTHER, "", 0};

    *data = (struct page_data){
        .summary = summary,
        .room = room,
        .root = summary_to_json(summary),
        .numbers = g_byte_array_new(),
        .regions = json_array(),
        .sites = json_array(),
        .region_places = g_new0(guint32, summary->run->regions->len),
        .site_places = g_hash_table_new(NULL, NULL),
    };

    json_t *path = json_object_get(data->root, "critical_path");

    json_object_del(path, "ranks");
    json_object_del(data->root, "nodes");
    cut_tables(data, data->root, cut);
    cut_tables(data, path, NULL);
    json_object_set_new(data->root, "cut", cut);
    json_object_set_new(data->root, "legend", data->regions);
    json_object_set_new(data->root, "call_sites", data->sites);
    data_region(data, REGION_APPLICATION);
    json_array_append_new(data->regions, region_json(data, &others));
    data_site(data, SITE_UNKNOWN);
    data_add_profile(data);
    data_add_trace(data);
}

void data_clear(struct page_data *data)
{
    json_decref(data->root);
    g_byte_array_unref(data->numbers);
    g_free(data->region_places);
    g_hash_table_unref(data->site_places);
}
