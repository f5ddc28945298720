/* The summary for programs. docs/results.md lists the members. */
#include <jansson.h>

#include "tools/read/sites.h"
#include "tools/report/json.h"

enum { SUMMARY_FORMAT = 1 };

static json_t *part_json(const struct run *run, enum split split, const struct spread *row)
{
    const char *region = run_region(run, row->region)->name;

    if (split == BY_SITE || split == BY_HOT_LINE) {
        const struct site_name *site = sites_name(run->sites, row->key);

        return json_pack("{ss ss ss si}", "region", region, "function", site->function, "file",
                         site->file, "line", site->line);
    }
    if (split == BY_COMMUNICATOR) {
        const struct communicator *communicator = run->communicators->pdata[row->key];

        return json_pack("{ss sI}", "communicator", communicator->name, "ranks",
                         (json_int_t)communicator->size);
    }
    if (split == BY_HOT_FUNCTION)
        return json_pack("{ss ss}", "function", region, "inside", run_region(run, row->key)->name);
    if (split == BY_CATEGORY)
        return json_pack("{ss}", "category", run_region(run, row->key)->name);
    if (split == BY_FILE)
        return json_pack("{ss}", "file", run->files->pdata[row->key]);
    if (split == BY_SIZE)
        return json_pack("{sI}", "min_bytes", (json_int_t)row_least_bytes(row->key));
    return json_pack("{ss ss sf sI}", "region", region, "group",
                     run_region(run, row->region)->group, "mean_inclusive_s",
                     seconds(row->mean_inclusive), "untimed_calls", (json_int_t)row->untimed);
}

static json_t *split_json(const struct summary *summary, enum split split)
{
    const GArray *spreads = summary->profile->splits[split];
    json_t *list = json_array();

    for (guint i = 0; i < MIN(spreads->len, MAX_ROWS); i++) {
        const struct spread *row = &g_array_index(spreads, struct spread, i);
        json_t *item = part_json(summary->run, split, row);
        json_t *figures = json_pack(
            "{sI sf sf sf si sI sI}", "calls", (json_int_t)row->calls, "mean_s", seconds(row->mean),
            "min_s", seconds(row->min), "max_s", seconds(row->max), "max_rank", (int)row->max_rank,
            "sent_bytes", (json_int_t)row->sent, "received_bytes", (json_int_t)row->received);

        json_object_update(item, figures);
        json_decref(figures);
        json_array_append_new(list, item);
    }
    return list;
}

/* JSON has no infinities. */
static json_t *number(double value)
{
    return json_real(value) ?: json_null();
}

static json_t *readings_json(const struct run *run, const GArray *readings)
{
    json_t *list = json_array();

    for (guint i = 0; i < MIN(readings->len, MAX_ROWS); i++) {
        const struct reading *reading = &g_array_index(readings, struct reading, i);
        const struct value *value = &reading->value;
        const struct counter *counter = run_counter(run, value->counter);
        bool is_peak = counter_is_peak(counter);

        json_array_append_new(
            list, json_pack("{ss ss sI so so so si}", "quantity", counter->name, "unit",
                            counter->unit, "readings", (json_int_t)value->count, "mean",
                            is_peak ? json_null() : number(value->sum / (double)value->count),
                            "min", is_peak ? json_null() : number(value->least), "max",
                            number(value->most), "max_rank", (int)reading->most_rank));
    }
    return list;
}

static json_t *counters_json(const struct run *run, const struct quantities *all)
{
    json_t *list = json_array();

    for (guint k = 0; k < MIN(all->metered->len, MAX_ROWS); k++) {
        const struct metered *metered = all->metered->pdata[k];
        json_t *totals = json_object(), *ratios = json_object();

        for (guint i = 0; i < all->meters->len; i++)
            json_object_set_new(totals,
                                run_counter(run, g_array_index(all->meters, guint32, i))->name,
                                number(metered->totals[i]));
        for (guint i = 0; i < all->ratios->len; i++) {
            const struct ratio *ratio = &g_array_index(all->ratios, struct ratio, i);

            json_object_set_new(
                ratios, ratio->name,
                number(metered->totals[ratio->over] / metered->totals[ratio->under]));
        }
        json_array_append_new(
            list, json_pack("{ss sf so so}", "region", run_region(run, metered->region)->name,
                            "time_s", seconds(metered->time), "totals", totals, "ratios", ratios));
    }
    return list;
}

static json_t *heap_json(const struct run *run, const GArray *allocations)
{
    json_t *list = json_array();

    for (guint i = 0; i < MIN(allocations->len, MAX_ROWS); i++) {
        const struct allocation *heap = &g_array_index(allocations, struct allocation, i);
        const struct site_name *site = sites_name(run->sites, heap->site);

        json_array_append_new(list,
                              json_pack("{ss ss si sI sI sI}", "function", site->function, "file",
                                        site->file, "line", site->line, "allocations",
                                        (json_int_t)heap->count, "bytes", (json_int_t)heap->bytes,
                                        "leaked_bytes", (json_int_t)allocation_leak(heap)));
    }
    return list;
}

static json_t *tables_json(const struct summary *summary)
{
    static const char *const members[SPLIT_COUNT] = {
        [BY_REGION] = "regions",     [BY_HOT_FUNCTION] = "hot_functions",
        [BY_HOT_LINE] = "hot_lines", [BY_SITE] = "sites",
        [BY_DEVICE] = "devices",     [BY_CATEGORY] = "categories",
        [BY_FILE] = "files",         [BY_COMMUNICATOR] = "communicators",
        [BY_SIZE] = "sizes"};
    const struct quantities *quantities = &summary->profile->quantities;
    json_t *tables = json_object();

    for (int split = 0; split < SPLIT_COUNT; split++)
        json_object_set_new(tables, members[split], split_json(summary, split));
    json_object_set_new(tables, "counters", counters_json(summary->run, quantities));
    if (quantities->joules > 0)
        json_object_set_new(tables, "energy_j", number(quantities->joules));
    json_object_set_new(tables, "heap", heap_json(summary->run, quantities->allocations));
    json_object_set_new(tables, "readings", readings_json(summary->run, quantities->readings));
    return tables;
}

static json_t *waited_for_json(const struct summary *summary)
{
    const GArray *ranks = summary->standstill->waited_for;
    json_t *list = json_array();

    for (guint i = 0; i < ranks->len && !summary->coverage->is_complete; i++)
        json_array_append_new(list, json_integer(g_array_index(ranks, guint, i)));
    return list;
}

static json_t *trace_json(const struct summary *summary)
{
    const struct replay_totals *trace = &summary->trace;

    if (!summary->files || (!summary->waits && !summary->files->len))
        return json_null();

    json_t *files = json_array();

    for (guint i = 0; i < summary->files->len; i++) {
        const struct exported *file = &g_array_index(summary->files, struct exported, i);

        json_array_append_new(
            files, json_pack("{ss ss so}", "format", file->exporter->name, "file", file->file,
                             "left_out", file->remark ? json_string(file->remark) : json_null()));
    }
    return json_pack("{sI sI sI sI sf so}", "calls", (json_int_t)trace->calls, "messages",
                     (json_int_t)trace->sends, "paired", (json_int_t)trace->paired, "stretched",
                     (json_int_t)trace->stretched, "longest_stretch_s",
                     seconds(trace->longest_stretch), "files", files);
}

static json_t *nodes_json(const struct run *run)
{
    json_t *list = json_array();

    for (guint i = 0; i < run->nodes->len; i++) {
        const struct node *node = run->nodes->pdata[i];

        json_array_append_new(
            list, json_pack("{ss sb}", "name", node->name, "clock_probed", node->probed));
    }
    return list;
}

static json_t *remarks_json(const struct summary *summary)
{
    const GPtrArray *lists[] = {summary->coverage->remarks, summary->run->notes};
    json_t *list = json_array();

    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        for (guint k = 0; k < lists[i]->len; k++)
            json_array_append_new(list, json_string(lists[i]->pdata[k]));
    return list;
}

json_t *summary_to_json(const struct summary *summary)
{
    const struct run *run = summary->run;
    const struct plan *plan = summary->plan;
    json_t *tables = tables_json(summary); /* first, since naming the sites may add a remark */
    json_t *root =
        json_pack("{si ss ss ss ss si so sf sf so so so}", "format", SUMMARY_FORMAT, "status",
                  summary_state(summary), "step", plan ? plan->step : "", "command",
                  plan ? plan->command : "", "template", plan ? plan->experiment->name : "",
                  "ranks", (int)summary->coverage->ranks, "nodes", nodes_json(run),
                  "started_unix_s", seconds(run->started_unix), "elapsed_s", seconds(run->elapsed),
                  "remarks", remarks_json(summary), "trace", trace_json(summary), "waited_for",
                  waited_for_json(summary));

    diagnosis_add_json(root, summary);
    json_object_update(root, tables);
    json_decref(tables);
    return root;
}

char *summary_json(const struct summary *summary)
{
    json_t *root = summary_to_json(summary);
    g_autofree char *text = json_dumps(root, JSON_INDENT(1) | JSON_REAL_PRECISION(15));

    json_decref(root);
    return g_strconcat(text, "\n", NULL);
}
