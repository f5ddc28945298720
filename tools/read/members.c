/* Chooses, of all the processes and threads that ran in a task, those that make up its rank. */
#include "tools/pair_keys.h"
#include "tools/read/source.h"

/* With no calls, it takes this share of the busiest one's sampled time to count. */
#define PROCESS_SHARE 0.05
#define THREAD_SHARE 0.01
#define LEAST_BUSY_NS 1e8  /* of a process */
#define LEAST_IO_BYTES 1e6 /* of another program; small commands read a few kB of settings */

/* What a thread and its lanes recorded. */
struct work {
    bool has_calls, has_figures;
    double sampled_ns;
};

static guint32 flags_of(const struct process *process)
{
    return process->source->block.flags;
}

static bool has_own_ending(const struct process *process)
{
    return flags_of(process) & (TAUT_PROCESS_EXITED | TAUT_PROCESS_KILLED);
}

bool source_has_calls(const struct process *process)
{
    return process->source->has_calls || flags_of(process) & TAUT_PROCESS_MPI;
}

/* Any tool has these. They give a thread a line, but do not make its process a rank's program. */
static bool is_incidental(const struct run *run, const struct thread *thread,
                          const struct taut_entry *entry)
{
    const struct region *region =
        run_region(run, source_region(run, thread->process, entry->region));

    return entry->kind == TAUT_KIND_METER || entry->kind == TAUT_KIND_HEAP ||
           region->role == REGION_THREAD_WAIT || g_str_equal(region->group, "thread") ||
           g_str_equal(region->group, "io");
}

static void weigh_data(const struct run *run, const struct thread *thread,
                       const struct taut_entry *entry)
{
    struct process_source *source = thread->process->source;
    const struct region *region =
        run_region(run, source_region(run, thread->process, entry->region));

    source->has_allocated |= entry->kind == TAUT_KIND_HEAP;
    if (entry->kind == TAUT_KIND_FILE && g_str_equal(region->group, "io"))
        source->io_bytes += (double)entry->counters.sent + (double)entry->counters.received;
}

static void weigh_energy(const struct run *run, const struct thread *lane, const GArray *entries)
{
    struct process_source *source = lane->process->source;

    for (guint i = 0; i < entries->len; i++) {
        const struct taut_entry *entry = &g_array_index(entries, struct taut_entry, i);
        guint32 counter = source_counter(lane->process, entry->region);

        if (entry->kind == TAUT_KIND_METER &&
            g_str_equal(run_counter(run, counter)->unit, TAUT_UNIT_JOULES)) {
            source->energy.counter = counter;
            source->energy.own += (double)entry->counters.meter.total / 1e6;
        }
    }
}

static void weigh(const struct run *run, struct thread *thread, struct work *work)
{
    g_autoptr(GArray) entries = source_survey_entries(run, thread);

    if (thread->lane == TAUT_LANE_READINGS) {
        weigh_energy(run, thread, entries);
        return;
    }
    /* What was lost may have been calls. */
    work->has_calls |= thread->lane != TAUT_LANE_SAMPLES && entries->len == 0;
    for (guint i = 0; i < entries->len; i++) {
        const struct taut_entry *entry = &g_array_index(entries, struct taut_entry, i);

        if (thread->lane != TAUT_LANE_SAMPLES)
            weigh_data(run, thread, entry);
        if (thread->lane == TAUT_LANE_SAMPLES)
            work->sampled_ns += entry->kind == TAUT_KIND_PLAIN ? (double)entry->counters.sent : 0;
        else if (is_incidental(run, thread, entry))
            work->has_figures = true;
        else if (entry->region != TAUT_REGION_FLUSH)
            work->has_calls = true;
    }
}

static guint32 owner_number(const struct thread *thread)
{
    return thread->lane ? thread->source->owner : thread->source->number;
}

static struct work *work_of(GHashTable *works, const struct thread *thread)
{
    gpointer key = GUINT_TO_POINTER(owner_number(thread));

    if (!g_hash_table_contains(works, key))
        g_hash_table_insert(works, key, g_new0(struct work, 1));
    return g_hash_table_lookup(works, key);
}

void source_drop_idle_threads(const struct run *run, struct process *process)
{
    g_autoptr(GHashTable) works = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct thread **all = (struct thread **)process->threads->pdata;
    double busiest = 0;
    guint kept = 0;

    for (guint i = 0; i < process->threads->len; i++) {
        struct work *work = work_of(works, all[i]);
        double before = work->sampled_ns;

        weigh(run, all[i], work);
        busiest = MAX(busiest, work->sampled_ns);
        process->source->has_calls |= work->has_calls;
        process->source->sampled_ns += work->sampled_ns - before;
    }
    for (guint i = 0; i < process->threads->len; i++) {
        struct thread *thread = all[i];
        const struct work *work = work_of(works, thread);

        if (owner_number(thread) == 0 || work->has_calls || work->has_figures ||
            work->sampled_ns > THREAD_SHARE * busiest) {
            all[i] = all[kept];
            all[kept++] = thread;
        }
    }
    g_ptr_array_set_size(process->threads, (gint)kept);
}

static bool is_busy(const struct process *process, double busiest_ns)
{
    return process->source->sampled_ns >= MAX(LEAST_BUSY_NS, PROCESS_SHARE * busiest_ns);
}

/* One of a script's small commands, which went well. */
static bool is_errand(const struct process *process, double busiest_ns)
{
    return busiest_ns >= LEAST_BUSY_NS && !is_busy(process, busiest_ns) &&
           !process->source->is_leader && flags_of(process) & TAUT_PROCESS_EXITED &&
           process->source->block.exit_status == 0;
}

static gpointer pid_key(const struct process *process)
{
    return pair_key(process->node->index, (guint32)process->source->block.pid);
}

/* Marks the programs that exec replaced, and returns the last one of the task's first process. */
static struct process *follow_execs(struct process **all, guint count, bool *is_replaced)
{
    g_autoptr(GHashTable) later = g_hash_table_new(pair_hash, NULL);
    struct process *leader = all[0];

    for (guint i = count; i-- > 0;) {
        is_replaced[i] = !g_hash_table_add(later, pid_key(all[i])) && !has_own_ending(all[i]);
        if (!is_replaced[i] && pid_key(all[i]) == pid_key(all[0]))
            leader = all[i];
    }
    return leader;
}

/*
 * In a rank with no measured call, every program counts but one that was left running. A helper
 * counts only if it has news: it failed the task, or nothing was seen in its container.
 */
static bool stands_for_rank(const struct process *process, bool is_latest)
{
    if (flags_of(process) & TAUT_PROCESS_CONTAINER && is_latest)
        return true;
    if (!(flags_of(process) & TAUT_PROCESS_HELPER))
        return has_own_ending(process) || !process->is_incidental;
    return process->source->is_leader &&
           (!has_own_ending(process) || process->source->block.exit_status != 0);
}

static char *program_of(const struct process *process)
{
    return g_strndup(process->source->block.program, sizeof process->source->block.program);
}

/* Such as a forked writer of checkpoints, or `cp`, which use little of a processor. */
static void keep_movers_of_data(struct process **all, guint count, bool *unwanted)
{
    g_autoptr(GHashTable) members = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < count; i++)
        if (!unwanted[i])
            g_hash_table_add(members, program_of(all[i]));
    for (guint i = 0; i < count; i++) {
        const struct process_source *source = all[i]->source;

        if (!unwanted[i] || !has_own_ending(all[i]) || !(source->io_bytes || source->has_allocated))
            continue;

        g_autofree char *program = program_of(all[i]);

        unwanted[i] = source->io_bytes < LEAST_IO_BYTES && !g_hash_table_contains(members, program);
    }
}

void source_choose_members(struct process **all, guint count, bool *unwanted)
{
    struct process *leader = follow_execs(all, count, unwanted);
    bool any_has_calls = false, any_is_kept = false;
    double busiest_ns = 0;

    leader->source->is_leader = true;
    for (guint i = 0; i < count; i++) {
        any_has_calls |= source_has_calls(all[i]);
        busiest_ns = MAX(busiest_ns, all[i]->source->sampled_ns);
    }
    for (guint i = 0; i < count; i++) {
        struct process *process = all[i];

        process->is_incidental = process != leader && flags_of(leader) & TAUT_PROCESS_EXITED &&
                                 !(flags_of(process) & TAUT_PROCESS_MPI);
        if (any_has_calls)
            unwanted[i] = !source_has_calls(process) && !is_busy(process, busiest_ns);
        else if (unwanted[i]) /* exec replaced it */
            unwanted[i] = !is_busy(process, busiest_ns);
        else
            unwanted[i] =
                !stands_for_rank(process, i + 1 == count) || is_errand(process, busiest_ns);
        any_is_kept |= !unwanted[i];
    }
    for (guint i = 0; i < count && !any_is_kept; i++)
        unwanted[i] = all[i] != leader;
    keep_movers_of_data(all, count, unwanted);
}
