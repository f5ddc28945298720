#include <string.h>

#include "tools/analyse/findings/inquiry.h"
#include "tools/analyse/rank_groups.h"
#include "tools/read/sites.h"

bool inquiry_matters(const struct inquiry *inquiry, gint64 gain)
{
    return gain >= FINDING_LEAST_NS && gain >= inquiry->span / 100 * FINDING_LEAST_PERCENT;
}

struct finding *inquiry_add(struct inquiry *inquiry, const char *kind, gint64 gain)
{
    struct finding finding = {kind, MIN(gain, inquiry->span),
                              .ranks = g_array_new(FALSE, FALSE, sizeof(guint))};

    g_array_append_val(inquiry->findings, finding);
    return &g_array_index(inquiry->findings, struct finding, inquiry->findings->len - 1);
}

bool inquiry_has(const struct inquiry *inquiry, const char *kind)
{
    for (guint i = 0; i < inquiry->findings->len; i++)
        if (strcmp(g_array_index(inquiry->findings, struct finding, i).kind, kind) == 0)
            return true;
    return false;
}

const struct spread *inquiry_main_site(const struct inquiry *inquiry,
                                       bool (*test)(const struct region *))
{
    for (enum split split = BY_SITE;; split = BY_REGION) {
        const GArray *spreads = inquiry->profile->splits[split];

        for (guint i = 0; i < spreads->len; i++)
            if (test(run_region(inquiry->run, g_array_index(spreads, struct spread, i).region)))
                return &g_array_index(spreads, struct spread, i);
        if (split == BY_REGION)
            return NULL;
    }
}

gint64 inquiry_longest_unfinished(const struct inquiry *inquiry)
{
    gint64 longest = 0;

    for (guint i = 0; i < inquiry->rank_count; i++) {
        const struct thread *thread = inquiry->ranks[i].process->main_thread;

        if (thread->has_open_call)
            longest = MAX(longest, thread->end - thread->open_call.start);
    }
    return longest;
}

double inquiry_number(const struct process *process, const char *key)
{
    const char *text = process_attribute(process, key);

    return text ? g_ascii_strtod(text, NULL) : 0;
}

char *inquiry_name_ranks(const GArray *ranks)
{
    g_autoptr(RankGroups) groups = rank_groups_new();
    const struct rank_group *group = NULL;

    for (guint i = 0; i < ranks->len; i++)
        group = rank_groups_add(groups, g_array_index(ranks, guint, i),
                                g_array_index(ranks, guint, i), "");
    return group ? rank_group_name(group) : g_strdup("all ranks");
}

char *inquiry_name_call(const struct inquiry *inquiry, guint32 region, guint32 site)
{
    g_autofree char *place = sites_describe(inquiry->run->sites, site);

    return g_strdup_printf("`%s`%s%s", run_region(inquiry->run, region)->name, *place ? " at " : "",
                           place);
}

char *inquiry_describe_wait(const struct inquiry *inquiry)
{
    const GPtrArray *list = inquiry->waits ? inquiry->waits->charges.list : NULL;

    for (guint i = 0; list && i < list->len; i++) {
        const struct charge *charge = list->pdata[i];

        if (charge->key.state == WAIT_OPENMP_BARRIER)
            continue;

        g_autofree char *call = inquiry_name_call(inquiry, charge->key.region, charge->key.site);
        g_autofree char *causes = charge_describe_causes(inquiry->run, charge);

        return g_strdup_printf("The greatest wait is in %s: %s over all ranks, for %s (%s).", call,
                               units_time(charge->time).text, causes,
                               wait_names[charge->key.state].text);
    }
    return NULL;
}

static void find_overhead(struct inquiry *inquiry)
{
    gint64 overhead = inquiry->profile->overhead;
    const GArray *regions = inquiry->profile->splits[BY_REGION];
    const struct spread *all = (const struct spread *)regions->data, *most = all;

    if (!inquiry_matters(inquiry, overhead / 2))
        return;
    for (guint i = 0; i < regions->len; i++)
        most = all[i].calls > most->calls ? &all[i] : most;

    struct finding *finding = inquiry_add(inquiry, "overhead", overhead);

    finding->region = most->region;
    finding->text = g_strdup_printf("Measuring itself takes about %s of a rank's %s.",
                                    units_time(overhead).text, units_time(inquiry->span).text);
    finding->evidence =
        g_strdup_printf("`%s` is called %s times.", run_region(inquiry->run, most->region)->name,
                        units_count(most->calls).text);
    finding->advice = g_strdup("Take the times of short calls as upper bounds, and leave tiny "
                               "functions out with a select file.");
}

static void clear_finding(void *data)
{
    struct finding *finding = data;

    g_free(finding->text);
    g_free(finding->evidence);
    g_free(finding->advice);
    g_array_unref(finding->ranks);
}

/* A risk goes first: it costs no time until it costs the whole job. */
static int by_falling_gain(gconstpointer a, gconstpointer b)
{
    const struct finding *one = a, *other = b;

    return COMPARE(!other->gain, !one->gain) ?: COMPARE(other->gain, one->gain);
}

GArray *findings_make(const struct run *run, const struct profile *profile,
                      const struct waits *waits, void **memo)
{
    static void (*const finders[])(struct inquiry *) = {
        find_shared_cores,  find_io,           find_device_waste, find_imbalance, find_polling,
        find_communication, find_idle_threads, find_idle_cores,   find_memory,    find_overhead,
    };
    struct inquiry inquiry = {run,
                              profile,
                              waits,
                              (struct rank_time *)profile->rank_times->data,
                              profile->rank_times->len,
                              .memo = memo,
                              .findings = g_array_new(FALSE, FALSE, sizeof(struct finding))};

    for (guint i = 0; i < inquiry.rank_count; i++)
        inquiry.span = MAX(inquiry.span, inquiry.ranks[i].span);
    g_array_set_clear_func(inquiry.findings, clear_finding);
    for (gsize i = 0; inquiry.span > 0 && i < G_N_ELEMENTS(finders); i++)
        finders[i](&inquiry);
    for (guint i = 0; i < inquiry.findings->len; i++) {
        char *text = g_array_index(inquiry.findings, struct finding, i).text;

        *text = g_ascii_toupper(*text);
    }
    g_array_sort(inquiry.findings, by_falling_gain);
    g_array_set_size(inquiry.findings, MIN(inquiry.findings->len, MAX_FINDINGS));
    return inquiry.findings;
}
