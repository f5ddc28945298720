/* Every thread's profile, for spreadsheets and scripts. */
#include "tools/report/csv.h"

#include <stdlib.h>
#include <string.h>

#include "tools/read/rows.h"
#include "tools/read/sites.h"
#include "tools/report/summary.h"

void csv_put_field(const char *text, FILE *out)
{
    bool is_formula = *text && strchr("=+-@", *text), is_quoted = strpbrk(text, ",;\"");

    fprintf(out, "%s%s", is_quoted ? "\"" : "", is_formula ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            putc('"', out);
        putc(*text, out);
    }
    if (is_quoted)
        putc('"', out);
}

static void put_text(const char *text, FILE *out)
{
    putc(',', out);
    csv_put_field(text, out);
}

static void put_thread(const struct thread *thread, FILE *out)
{
    fprintf(out, "%u,%u,%u", thread->process->rank, thread->process->number, thread->number);
}

static void put_site(const struct run *run, guint32 index, FILE *out)
{
    const struct site_name *site = sites_name(run->sites, index);

    put_text(site->function, out);
    put_text(site->file, out);
    fprintf(out, ",%d", site->line);
}

static void put_part(const struct run *run, const struct thread *thread, const struct part *part,
                     enum split split, FILE *out)
{
    put_thread(thread, out);
    put_text(run_region(run, part->region)->name, out);
    fprintf(out, ",%" G_GUINT64_FORMAT ",%.9f,%.9f,%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT,
            part->calls, (double)part->inclusive / 1e9, (double)part->exclusive / 1e9, part->sent,
            part->received);
    if (split == BY_SITE || split == BY_HOT_LINE)
        put_site(run, part->key, out);
    else if (split == BY_HOT_FUNCTION || split == BY_CATEGORY)
        put_text(run_region(run, part->key)->name, out);
    else if (split == BY_FILE)
        put_text(run->files->pdata[part->key], out);
    else if (split == BY_COMMUNICATOR)
        put_text(((const struct communicator *)run->communicators->pdata[part->key])->name, out);
    else
        fprintf(out, ",%" G_GUINT64_FORMAT,
                split == BY_SIZE ? row_least_bytes(part->key) : part->untimed);
    putc('\n', out);
}

void report_csv(const struct run *run, enum split split, FILE *out)
{
    static const char *const key_columns[SPLIT_COUNT] = {
        [BY_REGION] = "untimed_calls",        [BY_HOT_FUNCTION] = "inside",
        [BY_HOT_LINE] = "function,file,line", [BY_SITE] = "function,file,line",
        [BY_CATEGORY] = "category",           [BY_FILE] = "file",
        [BY_COMMUNICATOR] = "communicator",   [BY_SIZE] = "min_bytes"};
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(struct part));
    struct figures figures = figures_new();

    fprintf(
        out,
        "rank,process,thread,region,calls,inclusive_s,exclusive_s,sent_bytes,received_bytes,%s\n",
        key_columns[split]);
    for (guint i = 0; i < run->lines->len; i++) {
        const struct thread *thread = run->lines->pdata[i];
        bool is_device = thread->lane == TAUT_LANE_DEVICE;

        if (thread->lane != TAUT_LANE_NONE && !is_device)
            continue;
        figures_read(run, thread, &figures);
        split_figures(run, thread, &figures, split, parts);
        for (guint k = 0; k < parts->len; k++) {
            struct part *part = &g_array_index(parts, struct part, k);

            if (k + 1 < parts->len && part[1].region == part->region && part[1].key == part->key)
                part_add(part + 1, part);
            else if (!is_device || part->region != REGION_APPLICATION)
                put_part(run, thread, part, split, out);
        }
    }
    figures_clear(&figures);
}

static void put_paths(const struct run *run, const struct thread *thread,
                      const struct figures *figures, FILE *out)
{
    for (guint i = 0; i < figures->rows->len; i++) {
        const struct row *row = &g_array_index(figures->rows, struct row, i);

        /* One of a call's several operations. */
        if (!row->calls && row->operations)
            continue;
        put_thread(thread, out);
        put_text(run_region(run, row->region)->name, out);
        fprintf(out, ",%" G_GUINT64_FORMAT ",%.9f,%.9f,%u,%u\n", row->calls,
                (double)row->inclusive / 1e9, (double)row->exclusive / 1e9, i, row->parent);
    }
}

static void put_values(const struct run *run, const struct thread *thread,
                       const struct figures *figures, FILE *out)
{
    for (guint i = 0; i < figures->values->len; i++) {
        const struct value *value = &g_array_index(figures->values, struct value, i);

        put_thread(thread, out);
        put_text(run_counter(run, value->counter)->name, out);
        put_text(run_counter(run, value->counter)->unit, out);
        fprintf(out, ",%" G_GUINT64_FORMAT ",%.15g,%.15g,%.15g\n", value->count,
                value->sum / (double)value->count, value->least, value->most);
    }
}

static int by_region_and_counter(gconstpointer a, gconstpointer b)
{
    const struct meter *one = a, *other = b;

    return COMPARE(one->row, other->row) ?: COMPARE(one->counter, other->counter);
}

static void put_meters(const struct run *run, const struct thread *thread,
                       const struct figures *figures, FILE *out)
{
    struct meter *meters = (struct meter *)figures->meters->data;

    /* From here on, a meter's `row` is that row's region. */
    for (guint i = 0; i < figures->meters->len; i++)
        meters[i].row = g_array_index(figures->rows, struct row, meters[i].row).region;
    g_array_sort(figures->meters, by_region_and_counter);
    for (guint i = 0; i < figures->meters->len; i++) {
        if (i + 1 < figures->meters->len &&
            by_region_and_counter(&meters[i], &meters[i + 1]) == 0) {
            meters[i + 1].total += meters[i].total;
            continue;
        }
        put_thread(thread, out);
        put_text(run_region(run, meters[i].row)->name, out);
        put_text(run_counter(run, meters[i].counter)->name, out);
        put_text(run_counter(run, meters[i].counter)->unit, out);
        fprintf(out, ",%.15g\n", meters[i].total);
    }
}

static void put_allocations(const struct run *run, const struct thread *thread,
                            const struct figures *figures, FILE *out)
{
    for (guint i = 0; i < figures->allocations->len; i++) {
        const struct allocation *heap = &g_array_index(figures->allocations, struct allocation, i);

        put_thread(thread, out);
        put_site(run, heap->site, out);
        fprintf(out,
                ",%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT
                ",%" G_GUINT64_FORMAT "\n",
                heap->count, heap->bytes, heap->frees, heap->freed_bytes);
    }
}

static void put_metadata(G_GNUC_UNUSED const struct run *run, const struct thread *thread,
                         G_GNUC_UNUSED const struct figures *figures, FILE *out)
{
    const GArray *metadata = thread->process->metadata;

    for (guint i = 0; thread == thread->process->main_thread && i < metadata->len; i++) {
        put_thread(thread, out);
        put_text(g_array_index(metadata, struct attribute, i).key, out);
        put_text(g_array_index(metadata, struct attribute, i).value, out);
        putc('\n', out);
    }
}

void report_listing(const struct run *run, enum listing_kind kind, FILE *out)
{
    static const struct {
        const char *columns;
        void (*put)(const struct run *, const struct thread *, const struct figures *, FILE *);
    } listings[LISTING_COUNT] = {
        [LIST_TREE] = {"region,calls,inclusive_s,exclusive_s,node,parent", put_paths},
        [LIST_VALUES] = {"quantity,unit,readings,mean,min,max", put_values},
        [LIST_COUNTERS] = {"region,counter,unit,exclusive", put_meters},
        [LIST_HEAP] = {"function,file,line,allocations,bytes,frees,freed_bytes", put_allocations},
        [LIST_METADATA] = {"key,value", put_metadata},
    };
    struct figures figures = figures_new();

    fprintf(out, "rank,process,thread,%s\n", listings[kind].columns);
    for (guint i = 0; i < run->threads->len; i++) {
        figures_read(run, run->threads->pdata[i], &figures);
        listings[kind].put(run, run->threads->pdata[i], &figures, out);
    }
    figures_clear(&figures);
}

struct flow {
    guint sender, receiver;
    guint64 messages, bytes;
};

static int by_ends(gconstpointer a, gconstpointer b)
{
    const struct flow *one = a, *other = b;

    return COMPARE(one->sender, other->sender) ?: COMPARE(one->receiver, other->receiver);
}

/* Leaves one for each pair, in order, from `first` on. */
static void merge_flows(GArray *all, guint first)
{
    if (first == all->len)
        return;

    struct flow *flows = (struct flow *)all->data;
    guint last = first;

    qsort(flows + first, all->len - first, sizeof *flows, by_ends);
    for (guint i = first + 1; i < all->len; i++) {
        if (by_ends(&flows[last], &flows[i]) != 0) {
            flows[++last] = flows[i];
            continue;
        }
        flows[last].messages += flows[i].messages;
        flows[last].bytes += flows[i].bytes;
    }
    g_array_set_size(all, last + 1);
}

/* Adds what the thread sent or put; or, if `is_fetched`, what it took from other ranks' memory. */
static void add_flows(const struct run *run, const struct thread *thread, bool is_fetched,
                      GArray *flows)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    guint rank = thread->process->rank, first = flows->len;

    rows_read(run, thread, rows);
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);

        if (row->peer < 0)
            continue;

        bool is_shmem = g_str_equal(run_region(run, row->region)->group, "shmem") &&
                        !kind_is_collective(row->kind);
        struct flow sent = {rank, row->peer, row->operations, row->sent};
        struct flow fetched = {row->peer, rank, row->operations, row->received};

        if (is_fetched && is_shmem && row->received)
            g_array_append_val(flows, fetched);
        else if (!is_fetched && (kind_is_send(row->kind) || (is_shmem && row->sent)))
            g_array_append_val(flows, sent);
    }
    merge_flows(flows, first);
}

/* Of what was sent, only one rank's share is held at a time. */
void report_matrix(const struct run *run, FILE *out)
{
    g_autoptr(GArray) fetched = g_array_new(FALSE, FALSE, sizeof(struct flow));
    g_autoptr(GArray) flows = g_array_new(FALSE, FALSE, sizeof(struct flow));
    struct thread *const *threads = (struct thread *const *)run->threads->pdata;
    guint next = 0;

    for (guint i = 0; i < run->threads->len; i++)
        add_flows(run, threads[i], true, fetched);
    merge_flows(fetched, 0);
    fputs("sender,receiver,messages,bytes\n", out);
    for (guint i = 0; i < run->threads->len; i++) {
        guint later = i + 1 < run->threads->len ? threads[i + 1]->process->rank : G_MAXUINT;

        add_flows(run, threads[i], false, flows);
        if (later == threads[i]->process->rank)
            continue;
        while (next < fetched->len && g_array_index(fetched, struct flow, next).sender < later)
            g_array_append_vals(flows, &g_array_index(fetched, struct flow, next++), 1);
        merge_flows(flows, 0);
        for (guint k = 0; k < flows->len; k++) {
            const struct flow *flow = &g_array_index(flows, struct flow, k);

            fprintf(out, "%u,%u,%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT "\n", flow->sender,
                    flow->receiver, flow->messages, flow->bytes);
        }
        g_array_set_size(flows, 0);
    }
}
