#include "tools/analyse/splits.h"

#include "tools/read/sites.h"

static struct part part_of_row(const struct row *row, guint32 key)
{
    return (struct part){row->region,
                         key,
                         row->calls,
                         row->untimed,
                         row->sent,
                         row->received,
                         row->is_recursive ? 0 : row->inclusive,
                         row->exclusive,
                         false};
}

static void add_row(const struct run *run, const struct row *row, enum split split, GArray *parts)
{
    const guint32 keys[SPLIT_COUNT] = {[BY_SITE] = row->site,
                                       [BY_CATEGORY] = row->category,
                                       [BY_FILE] = row->file,
                                       [BY_SIZE] = row->size_class,
                                       [BY_COMMUNICATOR] = row->communicator};
    enum region_role role = run_region(run, row->region)->role;
    struct part part = part_of_row(row, keys[split]);

    if ((split == BY_FILE || split == BY_CATEGORY) && !part.key)
        return;
    if (split == BY_SITE)
        part.is_marginal = !row->site || row->kind == TAUT_KIND_SCOPE;
    else if (split == BY_COMMUNICATOR)
        part.is_marginal = role != REGION_MPI;
    else if (split == BY_SIZE)
        part.is_marginal = row->kind >= TAUT_KIND_FILE || role == REGION_IO ||
                           (!row->size_class && row->kind == TAUT_KIND_PLAIN);
    else if (split == BY_CATEGORY)
        part.is_marginal = role == REGION_OVERHEAD;
    /* A scope may outlast the category that it began in, so only the lane knows the time. */
    if (split == BY_CATEGORY && row->kind == TAUT_KIND_SCOPE)
        part.inclusive = part.exclusive = 0;
    g_array_append_val(parts, part);
}

static void add_samples(const struct run *run, const struct figures *figures, enum split split,
                        GArray *parts)
{
    for (guint i = 0; i < figures->samples->len; i++) {
        const struct sample *sample = &g_array_index(figures->samples, struct sample, i);
        guint32 around = g_array_index(figures->rows, struct row, sample->row).region;

        if (!sample->count)
            continue;

        struct part part = {
            .region = sample->region,
            .key = split == BY_HOT_FUNCTION ? around : sites_on_line(run->sites, sample->site),
            .calls = sample->count,
            .inclusive = sample->time,
            .exclusive = sample->time,
            .is_marginal = role_is_no_work(run_region(run, around)->role),
        };

        part.is_marginal |= split == BY_HOT_LINE && !part.key;
        g_array_append_val(parts, part);
    }
}

/* Under a category, the time that no call took is the application's. */
static void add_lane(const struct run *run, const struct thread *lane, GArray *parts)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    guint known = parts->len;

    rows_read(run, lane, rows);
    for (guint i = 1; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        struct part part = part_of_row(row, 0);

        if (lane->lane == TAUT_LANE_CATEGORIES)
            part = (struct part){REGION_APPLICATION, row->region, .inclusive = row->inclusive,
                                 .exclusive = row->inclusive};
        g_array_append_val(parts, part);
    }
    for (guint i = 0; lane->lane == TAUT_LANE_CATEGORIES && i < known; i++) {
        const struct part *call = &g_array_index(parts, struct part, i);
        struct part taken = {REGION_APPLICATION, call->key, .exclusive = -call->exclusive};

        if (!call->is_marginal)
            g_array_append_val(parts, taken);
    }
}

static int by_region_and_key(gconstpointer a, gconstpointer b)
{
    const struct part *one = a, *other = b;

    return COMPARE(one->region, other->region) ?: COMPARE(one->key, other->key)
                                               ?: COMPARE(one->is_marginal, other->is_marginal);
}

void part_add(struct part *sum, const struct part *part)
{
    sum->calls += part->calls;
    sum->untimed += part->untimed;
    sum->sent += part->sent;
    sum->received += part->received;
    sum->inclusive = add_times(sum->inclusive, part->inclusive);
    sum->exclusive = add_times(sum->exclusive, part->exclusive);
}

static void merge_alike(GArray *parts)
{
    struct part *all = (struct part *)parts->data;
    guint kept = 0;

    g_array_sort(parts, by_region_and_key);
    for (guint i = 0; i < parts->len; i++) {
        if (kept == 0 || by_region_and_key(&all[kept - 1], &all[i]) != 0)
            all[kept++] = all[i];
        else
            part_add(&all[kept - 1], &all[i]);
    }
    for (guint i = 0; i < kept; i++)
        all[i].exclusive = MAX(all[i].exclusive, 0);
    g_array_set_size(parts, kept);
}

void split_figures(const struct run *run, const struct thread *thread,
                   const struct figures *figures, enum split split, GArray *parts)
{
    enum taut_lane wanted = split == BY_DEVICE     ? TAUT_LANE_DEVICE
                            : split == BY_CATEGORY ? TAUT_LANE_CATEGORIES
                                                   : TAUT_LANE_NONE;

    g_array_set_size(parts, 0);
    if (split == BY_HOT_FUNCTION || split == BY_HOT_LINE)
        add_samples(run, figures, split, parts);
    else if (split != BY_DEVICE)
        for (guint i = 0; i < figures->rows->len; i++)
            add_row(run, &g_array_index(figures->rows, struct row, i), split, parts);
    for (const struct thread *lane = thread->first_lane; lane; lane = lane->next_lane)
        if (lane->lane == wanted)
            add_lane(run, lane, parts);
    merge_alike(parts);
}
