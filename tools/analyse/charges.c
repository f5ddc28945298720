#include "tools/analyse/charges.h"

#include <string.h>

#include "tools/analyse/rank_groups.h"
#include "tools/analyse/splits.h"

/* Past MAX_CHARGES, new ones lose their sites. */
enum { BY_CAUSE_BYTES = 64 << 20, MAX_CHARGES = 200000 };

const struct wait_name wait_names[] = {
    [WAIT_LATE_SENDER] = {"late_sender", "late sender"},
    [WAIT_LATE_RECEIVER] = {"late_receiver", "late receiver"},
    [WAIT_BARRIER] = {"barrier", "barrier"},
    [WAIT_ALL_TO_ALL] = {"all_to_all", "all-to-all"},
    [WAIT_LATE_BROADCAST] = {"late_broadcast", "late broadcast"},
    [WAIT_EARLY_REDUCE] = {"early_reduce", "early reduce"},
    [WAIT_OPENMP_BARRIER] = {"openmp_barrier", "OpenMP barrier"},
};

static inline guint hash_key(gconstpointer data)
{
    const struct charge_key *key = data;

    return (key->state + key->region * 7 + key->site * 131 + key->cause_site * 8191 +
            key->cause_scope * 524287) *
           0x9e3779b1u;
}

static inline gboolean is_same_key(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(struct charge_key)) == 0;
}

static void charge_free(void *data)
{
    g_free(((struct charge *)data)->by_cause);
    g_free(data);
}

void charges_init(struct charges *charges, const struct run *run)
{
    *charges = (struct charges){
        .waited = g_new0(gint64, run->processes->len),
        .caused = g_new0(gint64, run->processes->len),
        .list = g_ptr_array_new_with_free_func(charge_free),
        .process_count = run->processes->len,
        .by_key = g_hash_table_new(hash_key, is_same_key),
    };
}

void charges_clear(struct charges *charges)
{
    g_free(charges->waited);
    g_free(charges->caused);
    g_hash_table_unref(charges->by_key);
    g_ptr_array_unref(charges->list);
}

static struct charge *find(struct charges *charges, struct charge_key key)
{
    struct charge *charge = g_hash_table_lookup(charges->by_key, &key);

    if (!charge && charges->list->len >= MAX_CHARGES) {
        key = (struct charge_key){.state = key.state, .region = key.region};
        charge = g_hash_table_lookup(charges->by_key, &key);
    }
    if (!charge) {
        charge = g_new(struct charge, 1);
        *charge = (struct charge){.key = key};
        if ((guint64)charges->list->len * charges->process_count * sizeof(gint64) < BY_CAUSE_BYTES)
            charge->by_cause = g_new0(gint64, charges->process_count);
        g_hash_table_add(charges->by_key, charge);
        g_ptr_array_add(charges->list, charge);
    }
    return charge;
}

void charges_add(struct charges *charges, enum wait_state state, guint waiting, guint32 region,
                 guint32 site, const struct arrival *cause, gint64 time)
{
    struct charge_key key = {state, region, site, cause->site, cause->scope};
    struct charge **recent = &charges->recent[hash_key(&key) >> 24];
    guint late = cause->process;

    if (G_UNLIKELY(!*recent || !is_same_key(*recent, &key)))
        *recent = find(charges, key);

    struct charge *charge = *recent;

    charge->count++;
    charge->time = add_times(charge->time, time);
    charges->totals[state] = add_times(charges->totals[state], time);
    if (charge->by_cause)
        charge->by_cause[late] = add_times(charge->by_cause[late], time);
    if (state != WAIT_OPENMP_BARRIER) {
        charges->waited[waiting] = add_times(charges->waited[waiting], time);
        charges->caused[late] = add_times(charges->caused[late], time);
    }
}

static int by_falling_time(gconstpointer a, gconstpointer b)
{
    return COMPARE((*(struct charge *const *)b)->time, (*(struct charge *const *)a)->time);
}

void charges_sort(struct charges *charges)
{
    g_ptr_array_sort(charges->list, by_falling_time);
}

char *charge_describe_causes(const struct run *run, const struct charge *charge)
{
    g_autoptr(RankGroups) groups = rank_groups_new();
    const struct rank_group *group = NULL;
    gint64 most = 0;

    for (guint i = 0; charge->by_cause && i < run->processes->len; i++)
        most = MAX(most, charge->by_cause[i]);
    for (guint i = 0; most && i < run->processes->len; i++) {
        guint rank = ((const struct process *)run->processes->pdata[i])->rank;

        if (charge->by_cause[i] >= most / 4 && charge->by_cause[i])
            group = rank_groups_add(groups, rank, rank, "");
    }
    return group ? rank_group_name(group) : g_strdup("many ranks");
}
