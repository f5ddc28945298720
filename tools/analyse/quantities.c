#include "tools/analyse/quantities.h"

#include <string.h>

#include "tools/analyse/splits.h"
#include "tools/pair_keys.h"
#include "tools/read/sites.h"
#include "tools/zeroed.h"

struct gathering {
    const struct run *run;
    GHashTable *totals;      /* by region and counter: a double */
    GHashTable *allocations; /* by site: one more than its position */
    gint64 *times;           /* by region */
    bool *is_meter;          /* by counter */
};

#define CYCLES "cycles", "PAPI_TOT_CYC"
#define INSTRUCTIONS "instructions", "PAPI_TOT_INS"

/* Each side lists the names that perf and PAPI give the event. */
static const struct {
    const char *name, *over[4], *under[4];
} known_ratios[] = {
    {"instructions per cycle", {INSTRUCTIONS}, {CYCLES}},
    {"cycles per ns", {CYCLES}, {"task-clock", "cpu-clock"}},
    {"misses per cache reference",
     {"cache-misses", "PAPI_L3_TCM"},
     {"cache-references", "PAPI_L3_TCA"}},
    {"misses per branch", {"branch-misses", "PAPI_BR_MSP"}, {"branches", "PAPI_BR_INS"}},
    {"misses per L1 load",
     {"L1-dcache-load-misses", "PAPI_L1_LDM"},
     {"L1-dcache-loads", "PAPI_LD_INS"}},
    {"misses per L1 access", {"PAPI_L1_DCM"}, {"PAPI_L1_DCA"}},
    {"misses per L2 access", {"PAPI_L2_TCM"}, {"PAPI_L2_TCA"}},
    {"misses per LLC load", {"LLC-load-misses"}, {"LLC-loads"}},
    {"misses per TLB load", {"dTLB-load-misses"}, {"dTLB-loads"}},
    {"front-end stalls per cycle", {"stalled-cycles-frontend"}, {CYCLES}},
    {"back-end stalls per cycle", {"stalled-cycles-backend", "PAPI_RES_STL"}, {CYCLES}},
    {"operations per cycle", {"PAPI_DP_OPS", "PAPI_FP_OPS", "PAPI_SP_OPS"}, {CYCLES}},
};

void quantities_begin(struct quantities *quantities, const struct run *run)
{
    *quantities = (struct quantities){
        .readings = g_array_new(FALSE, TRUE, sizeof(struct reading)),
        .meters = g_array_new(FALSE, FALSE, sizeof(guint32)),
        .metered = g_ptr_array_new_with_free_func(g_free),
        .ratios = g_array_new(FALSE, FALSE, sizeof(struct ratio)),
        .allocations = g_array_new(FALSE, TRUE, sizeof(struct allocation)),
        .gathering = g_new(struct gathering, 1),
    };
    *quantities->gathering = (struct gathering){
        run, g_hash_table_new_full(pair_hash, NULL, NULL, g_free), g_hash_table_new(NULL, NULL),
        g_new0(gint64, run->regions->len), g_new0(bool, run->counters->len)};
    g_array_set_size(quantities->readings, run->counters->len);
}

static void add_value(struct reading *all, const struct value *value, guint rank)
{
    struct reading *reading = &all[value->counter];
    struct value *sum = &reading->value;

    if (!sum->count || value->most > sum->most) {
        sum->most = value->most;
        reading->most_rank = rank;
    }
    sum->least = sum->count ? MIN(sum->least, value->least) : value->least;
    sum->counter = value->counter;
    sum->count += value->count;
    sum->sum += value->sum;
    sum->squares += value->squares;
}

static void add_meters(struct quantities *quantities, const struct figures *figures)
{
    struct gathering *gathering = quantities->gathering;
    const struct row *rows = (const struct row *)figures->rows->data;

    for (guint i = 0; i < figures->meters->len; i++) {
        const struct meter *meter = &g_array_index(figures->meters, struct meter, i);

        if (strcmp(run_counter(gathering->run, meter->counter)->unit, TAUT_UNIT_JOULES) == 0) {
            quantities->joules += meter->total;
            continue;
        }

        gpointer key = pair_key(rows[meter->row].region, meter->counter);
        double *total = g_hash_table_lookup(gathering->totals, key);

        if (!total)
            g_hash_table_insert(gathering->totals, key, total = g_new0(double, 1));
        *total += meter->total;
        gathering->is_meter[meter->counter] = true;
    }
    for (guint i = 0; figures->meters->len && i < figures->rows->len; i++)
        gathering->times[rows[i].region] =
            add_times(gathering->times[rows[i].region], rows[i].exclusive);
}

static void add_allocation(struct quantities *quantities, const struct allocation *allocation)
{
    struct gathering *gathering = quantities->gathering;
    guint32 site = sites_on_line(gathering->run->sites, allocation->site) ?: allocation->site;
    guint place =
        GPOINTER_TO_UINT(g_hash_table_lookup(gathering->allocations, GUINT_TO_POINTER(site)));

    if (!place) {
        place = quantities->allocations->len + 1;
        g_array_set_size(quantities->allocations, place);
        g_hash_table_insert(gathering->allocations, GUINT_TO_POINTER(site),
                            GUINT_TO_POINTER(place));
    }

    struct allocation *sum = &g_array_index(quantities->allocations, struct allocation, place - 1);

    sum->site = site;
    sum->count += allocation->count;
    sum->bytes += allocation->bytes;
    sum->frees += allocation->frees;
    sum->freed_bytes += allocation->freed_bytes;
}

void quantities_add(struct quantities *quantities, const struct thread *thread,
                    const struct figures *figures)
{
    for (guint i = 0; i < figures->values->len; i++)
        add_value((struct reading *)quantities->readings->data,
                  &g_array_index(figures->values, struct value, i), thread->process->rank);
    add_meters(quantities, figures);
    for (guint i = 0; i < figures->allocations->len; i++)
        add_allocation(quantities, &g_array_index(figures->allocations, struct allocation, i));
}

static void list_metered(struct quantities *quantities)
{
    const struct gathering *gathering = quantities->gathering;
    const GArray *meters = quantities->meters;

    for (guint32 region = 0; meters->len && region < gathering->run->regions->len; region++) {
        g_autofree struct metered *metered =
            zeroed(1, sizeof *metered + meters->len * sizeof *metered->totals);
        bool has_any = false;

        metered->region = region;
        metered->time = gathering->times[region];
        for (guint i = 0; i < meters->len; i++) {
            const double *total = g_hash_table_lookup(
                gathering->totals, pair_key(region, g_array_index(meters, guint32, i)));

            has_any |= total != NULL;
            metered->totals[i] = total ? *total : 0;
        }
        if (has_any)
            g_ptr_array_add(quantities->metered, g_steal_pointer(&metered));
    }
}

/* The position of the first meter with one of these names; else the number of meters. */
static guint find_meter(const struct quantities *quantities, const char *const *names)
{
    guint at = 0;

    while (at < quantities->meters->len &&
           !g_strv_contains(names, run_counter(quantities->gathering->run,
                                               g_array_index(quantities->meters, guint32, at))
                                       ->name))
        at++;
    return at;
}

static int by_falling_time(gconstpointer a, gconstpointer b)
{
    return COMPARE((*(struct metered *const *)b)->time, (*(struct metered *const *)a)->time);
}

static int by_falling_leak(gconstpointer a, gconstpointer b)
{
    const struct allocation *one = a, *other = b;

    return COMPARE(allocation_leak(other), allocation_leak(one))
               ?: COMPARE(other->bytes, one->bytes);
}

void quantities_finish(struct quantities *quantities)
{
    struct gathering *gathering = quantities->gathering;
    struct reading *readings = (struct reading *)quantities->readings->data;
    guint kept = 0;

    for (guint32 counter = 0; counter < gathering->run->counters->len; counter++) {
        if (readings[counter].value.count)
            readings[kept++] = readings[counter];
        if (gathering->is_meter[counter])
            g_array_append_val(quantities->meters, counter);
    }
    g_array_set_size(quantities->readings, kept);
    list_metered(quantities);
    for (gsize i = 0; i < G_N_ELEMENTS(known_ratios); i++) {
        struct ratio ratio = {known_ratios[i].name, find_meter(quantities, known_ratios[i].over),
                              find_meter(quantities, known_ratios[i].under)};

        if (MAX(ratio.over, ratio.under) < quantities->meters->len)
            g_array_append_val(quantities->ratios, ratio);
    }
    g_ptr_array_sort(quantities->metered, by_falling_time);
    g_array_sort(quantities->allocations, by_falling_leak);
    g_hash_table_unref(gathering->totals);
    g_hash_table_unref(gathering->allocations);
    g_free(gathering->times);
    g_free(gathering->is_meter);
    g_clear_pointer(&quantities->gathering, g_free);
}

void quantities_clear(struct quantities *quantities)
{
    g_array_unref(quantities->readings);
    g_array_unref(quantities->meters);
    g_ptr_array_unref(quantities->metered);
    g_array_unref(quantities->ratios);
    g_array_unref(quantities->allocations);
}
