/* The summary for programs. docs/results.md lists the members. */
#include <jansson.h>

#include "tools/read/sites.h"
#include "tools/report/summary.h"

enum { SUMMARY_FORMAT = 1, MAX_ROWS = 5000 };

static double seconds(gint64 ns)
{
    return (double)ns / 1e9;
}

static json_t *part_json(const struct run *run, enum split split, const struct spread *row)
{
    const char *region = run_region(run, row->region)->name;

    if (split == BY_SITE) {
        const struct site_name *site = sites_name(run->sites, row->key);

        return json_pack("{ss ss ss si}", "region", region, "function", site->function, "file",
                         site->file, "line", site->line);
    }
    if (split == BY_COMMUNICATOR) {
        const struct communicator *communicator = run->communicators->pdata[row->key];

        return json_pack("{ss sI}", "communicator", communicator->name, "ranks",
                         (json_int_t)communicator->size);
    }
    if (split == BY_SIZE)
        return json_pack("{sI}", "min_bytes", (json_int_t)row_least_bytes(row->key));
    return json_pack("{ss}", "region", region);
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

static json_t *waited_for_json(const struct summary *summary)
{
    const GArray *ranks = summary->standstill->waited_for;
    json_t *list = json_array();

    for (guint i = 0; i < ranks->len && !summary->coverage->is_complete; i++)
        json_array_append_new(list, json_integer(g_array_index(ranks, guint, i)));
    return list;
}

static json_t *efficiency_json(const struct efficiency *efficiency)
{
    if (!efficiency->is_known)
        return json_null();
    return json_pack("{sf sf sf sf}", "parallel", efficiency->parallel, "load_balance",
                     efficiency->load_balance, "communication", efficiency->communication, "span_s",
                     seconds(efficiency->span));
}

static json_t *trace_json(const struct summary *summary)
{
    const struct replay_totals *trace = &summary->trace;

    if (!summary->files)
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

char *summary_json(const struct summary *summary)
{
    const struct run *run = summary->run;
    const struct plan *plan = summary->plan;
    json_t *sites = split_json(summary, BY_SITE);
    json_t *root = json_pack(
        "{si ss ss ss ss si so sf sf so so so so so so so so}", "format", SUMMARY_FORMAT, "status",
        summary_state(summary), "step", plan ? plan->step : "", "command",
        plan ? plan->command : "", "template", plan ? plan->experiment->name : "", "ranks",
        (int)summary->coverage->ranks, "nodes", nodes_json(run), "started_unix_s",
        seconds(run->started_unix), "elapsed_s", seconds(run->elapsed), "remarks",
        remarks_json(summary), "efficiency", efficiency_json(&summary->profile->efficiency),
        "trace", trace_json(summary), "regions", split_json(summary, BY_REGION), "sites", sites,
        "communicators", split_json(summary, BY_COMMUNICATOR), "sizes",
        split_json(summary, BY_SIZE), "waited_for", waited_for_json(summary));
    g_autofree char *text = json_dumps(root, JSON_INDENT(1) | JSON_REAL_PRECISION(15));

    json_decref(root);
    return g_strconcat(text, "\n", NULL);
}
