/* The members of summary.json that say why the job is slow. */
#include "tools/read/sites.h"
#include "tools/report/json.h"

static json_t *fraction_json(bool is_known, double value)
{
    return is_known ? json_real(value) : json_null();
}

static json_t *factors_json(const struct efficiency *efficiency)
{
    return json_pack("{so so so so so sf}", "parallel",
                     fraction_json(efficiency->is_known, efficiency->parallel), "load_balance",
                     fraction_json(efficiency->is_known, efficiency->load_balance), "communication",
                     fraction_json(efficiency->is_known, efficiency->communication),
                     "serialisation",
                     fraction_json(efficiency->has_ideal, efficiency->serialisation), "transfer",
                     fraction_json(efficiency->has_ideal, efficiency->transfer), "span_s",
                     seconds(efficiency->span));
}

static json_t *efficiency_json(const struct efficiency *efficiency)
{
    return efficiency->is_known ? factors_json(efficiency) : json_null();
}

static json_t *team_json(const struct efficiency *efficiency)
{
    if (!efficiency->team.is_known)
        return json_null();
    return json_pack("{sf sf sf sf sf sb}", "hybrid", efficiency->team.hybrid, "threads",
                     efficiency->team.threads, "serial", efficiency->team.serial, "regions",
                     efficiency->team.regions, "mean_threads", efficiency->team.mean_count,
                     "estimated", efficiency->team.is_estimate);
}

static json_t *phases_json(const struct summary *summary)
{
    const GArray *phases = summary->profile->phases;
    json_t *list = json_array();

    for (guint i = 0; i < MIN(phases->len, MAX_ROWS); i++) {
        const struct efficiency *phase = &g_array_index(phases, struct efficiency, i);
        json_t *item = factors_json(phase);

        json_object_set_new(item, "thread_efficiency", team_json(phase));
        json_object_set_new(item, "phase",
                            json_string(run_region(summary->run, phase->phase)->name));
        json_array_append_new(list, item);
    }
    return list;
}

static json_t *findings_json(const struct summary *summary)
{
    json_t *list = json_array();

    for (guint i = 0; i < summary->findings->len; i++) {
        const struct finding *finding = &g_array_index(summary->findings, struct finding, i);
        json_t *ranks = json_array();

        for (guint k = 0; k < finding->ranks->len; k++)
            json_array_append_new(ranks, json_integer(g_array_index(finding->ranks, guint, k)));
        json_array_append_new(
            list,
            json_pack("{ss sf ss ss ss so ss?}", "kind", finding->kind, "gain_s",
                      seconds(finding->gain), "text", finding->text, "evidence", finding->evidence,
                      "advice", finding->advice, "ranks", ranks, "region",
                      finding->region ? run_region(summary->run, finding->region)->name : NULL));
    }
    return list;
}

static json_t *totals_json(const struct charges *charges)
{
    json_t *totals = json_object();

    for (int state = 0; state < WAIT_STATE_COUNT; state++)
        json_object_set_new(totals, wait_names[state].key,
                            json_real(seconds(charges->totals[state])));
    return totals;
}

static json_t *charges_json(const struct run *run, const GPtrArray *charges)
{
    json_t *list = json_array();

    for (guint i = 0; i < MIN(charges->len, MAX_ROWS / 10); i++) {
        const struct charge *charge = charges->pdata[i];
        const struct charge_key *key = &charge->key;
        g_autofree char *site = sites_describe(run->sites, key->site);
        g_autofree char *cause = sites_describe(run->sites, key->cause_site);
        g_autofree char *ranks = charge_describe_causes(run, charge);

        json_array_append_new(
            list, json_pack("{ss sf sI ss ss ss ss ss}", "state", wait_names[key->state].key,
                            "time_s", seconds(charge->time), "count", (json_int_t)charge->count,
                            "region", run_region(run, key->region)->name, "site", site,
                            "cause_ranks", ranks, "cause_site", cause, "cause_region",
                            run_region(run, key->cause_scope)->name));
    }
    return list;
}

static json_t *shares_json(const struct run *run, const GArray *shares, const char *key)
{
    json_t *list = json_array();

    for (guint i = 0; i < MIN(shares->len, MAX_ROWS); i++) {
        const struct path_share *share = &g_array_index(shares, struct path_share, i);

        json_array_append_new(
            list, json_pack("{ss sf sf}", key, run_region(run, share->region)->name, "time_s",
                            seconds(share->time), "mean_s", seconds(share->mean)));
    }
    return list;
}

static json_t *path_json(const struct run *run, const struct critical_path *path)
{
    struct process *const *processes = (struct process *const *)run->processes->pdata;
    json_t *ranks = json_array();

    for (guint first = 0, next = 0; first < run->processes->len; first = next) {
        gint64 time = 0;

        for (; next < run->processes->len && processes[next]->rank == processes[first]->rank;
             next++)
            time = add_times(time, path->by_process[next]);
        if (time)
            json_array_append_new(ranks, json_pack("{si sf}", "rank", processes[first]->rank,
                                                   "time_s", seconds(time)));
    }
    return json_pack("{sf so so so}", "length_s", seconds(path->end - path->start), "regions",
                     shares_json(run, path->regions, "region"), "functions",
                     shares_json(run, path->functions, "function"), "ranks", ranks);
}

void diagnosis_add_json(json_t *root, const struct summary *summary)
{
    const struct waits *waits = summary->waits;
    json_t *members = json_pack(
        "{so sf so so so so so so so}", "findings", findings_json(summary), "overhead_s",
        seconds(summary->overhead), "efficiency", efficiency_json(&summary->profile->efficiency),
        "thread_efficiency", team_json(&summary->profile->efficiency), "phases",
        phases_json(summary), "waits_s", waits ? totals_json(&waits->charges) : json_null(),
        "waits", waits ? charges_json(summary->run, waits->charges.list) : json_array(),
        "critical_path", waits && waits->path ? path_json(summary->run, waits->path) : json_null(),
        "analysed",
        waits ? json_pack("{sf ss}", "share", waits->share, "part",
                          waits->coverage ? waits->coverage : "all")
              : json_null());

    json_object_update(root, members);
    json_decref(members);
}
