#include "tools/read/rows.h"

#include <string.h>

#include "tools/read/source.h"
#include "tools/zeroed.h"

struct reading {
    const struct run *run;
    const struct thread *thread; /* whose entries these are */
    struct figures *figures;
    const GArray *entries;
    guint32 *row_of; /* by one more than the index of an entry of the thread itself */
    guint row_of_count;
};

GArray *source_load_entries(const struct run *run, const struct thread *thread)
{
    GArray *entries = g_array_new(FALSE, TRUE, sizeof(struct taut_entry));
    g_autoptr(GByteArray) payload = g_byte_array_new();
    struct taut_block block;

    if (!thread->source->has_profile)
        return entries;
    if (!source_load(run, thread->source->profile_at, &block, payload) ||
        payload->len < sizeof(struct taut_profile_block)) {
        run->source->run->is_damaged = true;
        run_note(run->source->run,
                 "%s changed or failed while it was read, so profiles are missing; try again",
                 (const char *)run->source->paths->pdata[thread->source->profile_at.file]);
        return entries;
    }

    gsize size = block.version == 1 ? TAUT_ENTRY_BYTES_1 : sizeof(struct taut_entry);

    g_array_set_size(entries, (guint)((payload->len - sizeof(struct taut_profile_block)) / size));
    for (guint i = 0; i < entries->len; i++) {
        struct taut_entry *entry = &g_array_index(entries, struct taut_entry, i);

        memcpy(entry, payload->data + sizeof(struct taut_profile_block) + i * size, size);
        if (entry->parent > i)
            entry->parent = 0;
    }
    return entries;
}

static const struct taut_entry *entry_at(const struct reading *reading, guint index)
{
    return &g_array_index(reading->entries, struct taut_entry, index);
}

static struct row *row_at(const struct reading *reading, guint32 index)
{
    return &g_array_index(reading->figures->rows, struct row, index);
}

static gint64 length_of(const struct reading *reading, guint64 ticks)
{
    const struct thread *thread = reading->thread;

    return CLAMP(clock_length(&thread->process->source->clock, (gint64)ticks), 0,
                 thread->end - thread->start);
}

static guint32 add_row(const struct reading *reading, struct row row)
{
    struct row *parent = row_at(reading, row.parent);

    parent->exclusive = MAX(parent->exclusive - row.inclusive, 0);
    parent->subcalls += row.calls;
    row.exclusive = row.inclusive;
    g_array_append_val(reading->figures->rows, row);
    return reading->figures->rows->len - 1;
}

/* The row of an entry, with none of its figures. */
static struct row row_for(const struct reading *reading, const struct taut_entry *entry)
{
    const struct process *process = reading->thread->process;
    guint32 site = source_site(reading->run, process, entry->site);
    bool is_file = (entry->kind & ~TAUT_KIND_PART) == TAUT_KIND_FILE;

    return (struct row){
        .region = source_region_at(reading->run, process, entry->region, site),
        .site = site,
        .communicator =
            source_communicator(reading->run, process, is_file ? 0 : entry->communicator)->index,
        .peer = entry->peer,
        .kind = entry->kind & ~TAUT_KIND_PART,
        .size_class = MIN(entry->size_class, 64),
        .parent = reading->row_of[entry->parent],
        .file = is_file ? source_file(process, entry->communicator) : 0,
        .category = entry->category ? source_region(reading->run, process, entry->category) : 0,
    };
}

static guint32 add_timed(const struct reading *reading, const struct taut_entry *entry,
                         bool is_open)
{
    const struct taut_counters *counters = &entry->counters;
    const struct thread *thread = reading->thread;
    struct row row = row_for(reading, entry);

    row.operations = counters->calls;
    row.calls = entry->kind & TAUT_KIND_PART ? 0 : counters->calls;
    row.inclusive = length_of(reading, counters->ticks);
    if (entry->kind != TAUT_KIND_SCOPE) {
        row.sent = counters->sent;
        row.received = counters->received;
        return add_row(reading, row);
    }
    row.untimed = counters->scope.untimed;
    row.calls += row.untimed;
    if (is_open) {
        enum region_role role = run_region(reading->run, row.region)->role;
        gint64 since = clock_time(&thread->process->source->clock, counters->scope.since);

        row.inclusive += thread->end - CLAMP(since, thread->start, thread->end);
        /* The exit of its process is how a worker thread ends. */
        row.calls += (role == REGION_THREAD || role == REGION_WORKER) &&
                     thread->process->ending == ENDING_EXIT;
    }
    return add_row(reading, row);
}

static void add_value(const struct reading *reading, guint index)
{
    const struct taut_entry *entry = entry_at(reading, index);
    const struct taut_counters *extremes = &entry_at(reading, index + 1)->counters;
    struct value value = {source_counter(reading->thread->process, entry->region),
                          entry->counters.calls,
                          entry->counters.value.sum,
                          entry->counters.value.squares,
                          extremes->extremes.least,
                          extremes->extremes.most};

    if (value.count && !run_counter(reading->run, value.counter)->is_total)
        g_array_append_val(reading->figures->values, value);
}

/* A lane's meter has what rose since its thread's last event, so in what that left open. */
static guint32 row_of_meter(const struct reading *reading, const struct taut_entry *entry)
{
    if (!reading->thread->lane)
        return reading->row_of[entry->parent];

    const struct thread *owner = reading->thread->owner;
    const struct taut_profile_block *profile = &owner->source->profile;
    guint32 open = owner->has_open_call ? profile->open_entry : profile->open_scope;

    return open < reading->row_of_count ? reading->row_of[open] : 0;
}

static void add_meter(const struct reading *reading, const struct taut_entry *entry)
{
    struct meter meter = {source_counter(reading->thread->process, entry->region), 0,
                          (double)entry->counters.meter.total};

    if (strcmp(run_counter(reading->run, meter.counter)->unit, TAUT_UNIT_JOULES) == 0)
        meter.total /= 1e6;
    else if (reading->thread->lane && !entry->counters.meter.total)
        return;
    else
        meter.row = row_of_meter(reading, entry);
    g_array_append_val(reading->figures->meters, meter);
}

static void add_untimed(const struct reading *reading, guint index)
{
    const struct taut_entry *entry = entry_at(reading, index);
    const struct taut_counters *counters = &entry->counters;
    const struct process *process = reading->thread->process;
    struct figures *figures = reading->figures;

    if (entry->kind == TAUT_KIND_VALUE && figures->values && index + 1 < reading->entries->len) {
        add_value(reading, index);
    } else if (entry->kind == TAUT_KIND_METER && figures->meters) {
        add_meter(reading, entry);
    } else if (entry->kind == TAUT_KIND_HEAP && figures->allocations) {
        struct allocation allocation = {source_site(reading->run, process, entry->site),
                                        counters->calls, counters->heap.bytes, counters->heap.frees,
                                        counters->heap.freed_bytes};

        g_array_append_val(figures->allocations, allocation);
    }
}

static bool is_timed(const struct taut_entry *entry)
{
    return entry->kind <= TAUT_KIND_SCOPE || entry->kind & TAUT_KIND_PART;
}

static void add_open_call(const struct reading *reading)
{
    const struct thread *thread = reading->thread;
    struct row row = row_for(reading, &thread->source->open_entry);

    row.peer = TAUT_NO_PEER;
    row.kind = row.kind == TAUT_KIND_FILE ? TAUT_KIND_FILE : TAUT_KIND_PLAIN;
    row.inclusive = thread->end - thread->open_call.start;
    add_row(reading, row);
}

static void read_own(const struct reading *reading)
{
    guint count = reading->entries->len;
    g_autofree bool *is_open = zeroed(count + 1, sizeof *is_open);

    for (guint32 scope = reading->thread->source->profile.open_scope; scope && scope <= count;
         scope = entry_at(reading, scope - 1)->parent)
        is_open[scope] = true;
    for (guint i = 0; i < count; i++) {
        const struct taut_entry *entry = entry_at(reading, i);

        reading->row_of[i + 1] = reading->row_of[entry->parent];
        if (!is_timed(entry))
            add_untimed(reading, i);
        else if (entry->counters.calls || entry->counters.ticks || entry->kind == TAUT_KIND_SCOPE)
            reading->row_of[i + 1] = add_timed(reading, entry, is_open[i + 1]);
    }
    if (reading->thread->has_open_call && reading->thread->source->open_entry.parent <= count) {
        guint32 open = reading->thread->source->profile.open_entry;

        add_open_call(reading);
        if (open <= count && !entry_at(reading, open - 1)->counters.calls)
            reading->row_of[open] = reading->figures->rows->len - 1;
    }
}

/* A sample's communicator is one more than the index of the owner's entry that it fell in. */
static void read_samples(const struct reading *reading)
{
    const struct process *process = reading->thread->process;
    GArray *samples = reading->figures->samples;
    g_autofree guint32 *sample_of = zeroed(reading->entries->len + 1, sizeof *sample_of);

    sample_of[0] = SAMPLE_NO_CALLER;
    for (guint i = 0; i < reading->entries->len; i++) {
        const struct taut_entry *entry = entry_at(reading, i);
        struct sample sample = {.site = source_site(reading->run, process, entry->site),
                                .caller = sample_of[entry->parent]};

        sample.region = source_region_at(reading->run, process, entry->region, sample.site);
        sample_of[i + 1] = sample.caller;
        if (!is_timed(entry) || run_region(reading->run, sample.region)->role != REGION_SAMPLE)
            continue;
        if (entry->kind != TAUT_KIND_SCOPE) {
            sample.row = entry->communicator < reading->row_of_count
                             ? reading->row_of[entry->communicator]
                             : 0;
            sample.count = entry->counters.calls;
            sample.time = (gint64)MIN(entry->counters.sent, CLOCK_TIME_LIMIT);
        }
        sample_of[i + 1] = samples->len;
        g_array_append_val(samples, sample);
    }
}

static void read_lane(struct reading reading, const struct thread *lane)
{
    bool has_samples = lane->lane == TAUT_LANE_SAMPLES && reading.figures->samples;
    bool has_values =
        lane->lane == TAUT_LANE_READINGS && (reading.figures->values || reading.figures->meters);
    g_autoptr(GArray) entries =
        has_samples || has_values ? source_load_entries(reading.run, lane) : NULL;

    reading.thread = lane;
    reading.entries = entries;
    if (has_samples)
        read_samples(&reading);
    for (guint i = 0; has_values && i < entries->len; i++)
        add_untimed(&reading, i);
}

void rows_mark_recursion(GArray *rows)
{
    struct row *all = (struct row *)rows->data;

    for (guint i = 1; i < rows->len; i++) {
        guint32 above = all[i].parent;

        for (guint depth = 0; above && all[above].region != all[i].region; depth++)
            above = depth < TAUT_MAX_DEPTH ? all[above].parent : 0;
        all[i].is_recursive = above;
    }
}

static void read_recorded(const struct run *run, const struct thread *thread,
                          struct figures *figures)
{
    gint64 life = thread->end - thread->start;
    struct row application = {REGION_APPLICATION, .calls = 1, .inclusive = life, .exclusive = life};
    g_autoptr(GArray) entries = source_load_entries(run, thread);
    g_autofree guint32 *row_of = zeroed(entries->len + 1, sizeof *row_of);
    struct reading reading = {run, thread, figures, entries, row_of, entries->len + 1};

    g_array_append_val(figures->rows, application);
    read_own(&reading);
    if (thread->has_scopes)
        rows_mark_recursion(figures->rows);
    for (const struct thread *lane = thread->first_lane; lane; lane = lane->next_lane)
        read_lane(reading, lane);

    const struct process_source *source = thread->process->source;

    if (figures->meters && thread->number == 0 && source->energy.inherited > 0)
        g_array_append_vals(figures->meters,
                            &(struct meter){source->energy.counter, 0, source->energy.inherited},
                            1);
}

void figures_read(const struct run *run, const struct thread *thread, struct figures *figures)
{
    const struct run_source *source = run->source;
    const struct imported *imported = source->profile.importer ? &source->profile : &source->trace;
    GArray *arrays[] = {figures->rows, figures->samples, figures->values, figures->meters,
                        figures->allocations};

    for (gsize i = 0; i < G_N_ELEMENTS(arrays); i++)
        if (arrays[i])
            g_array_set_size(arrays[i], 0);
    if (imported->importer)
        imported->importer->figures(imported->data, thread, figures);
    if (figures->rows->len == 0)
        read_recorded(run, thread, figures);
}

void rows_read(const struct run *run, const struct thread *thread, GArray *rows)
{
    figures_read(run, thread, &(struct figures){.rows = rows});
}

struct figures figures_new(void)
{
    return (struct figures){
        g_array_new(FALSE, FALSE, sizeof(struct row)),
        g_array_new(FALSE, FALSE, sizeof(struct sample)),
        g_array_new(FALSE, FALSE, sizeof(struct value)),
        g_array_new(FALSE, FALSE, sizeof(struct meter)),
        g_array_new(FALSE, FALSE, sizeof(struct allocation)),
    };
}

void figures_clear(struct figures *figures)
{
    g_array_unref(figures->rows);
    g_array_unref(figures->samples);
    g_array_unref(figures->values);
    g_array_unref(figures->meters);
    g_array_unref(figures->allocations);
}
