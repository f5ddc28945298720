/* Makes ranks of the recorded processes: which count, in what order, and when and how they ended.
 */
#include <string.h>
#include <sys/wait.h>

#include "tools/read/source.h"
#include "tools/zeroed.h"

enum { MAX_RANKS = 1 << 24, POLLING_NS = 200 * 1000 * 1000 };

static const struct taut_process_block *block_of(const struct process *process)
{
    return &process->source->block;
}

static struct node_source *node_of(const struct process *process)
{
    return (struct node_source *)process->node;
}

static void sort_processes(struct run *run, int (*compare)(const struct process *const *,
                                                           const struct process *const *))
{
    g_ptr_array_sort(run->processes, (GCompareFunc)compare);
}

/* The energy that a process read is its node's, and must not go with it. */
static void bequeath_energy(const struct run *run, const bool *unwanted)
{
    struct process **all = (struct process **)run->processes->pdata;
    g_autofree struct process **heirs = zeroed(run->nodes->len + 1, sizeof *heirs);
    struct process *any = NULL;

    for (guint i = run->processes->len; i-- > 0;)
        if (!unwanted[i])
            any = heirs[all[i]->node->index] = all[i];
    for (guint i = 0; any && i < run->processes->len; i++) {
        const struct process_source *source = all[i]->source;
        struct process_source *heir = (heirs[all[i]->node->index] ?: any)->source;

        if (unwanted[i] && source->energy.counter) {
            heir->energy.counter = source->energy.counter;
            heir->energy.inherited += source->energy.own + source->energy.inherited;
        }
    }
}

/* Frees `unwanted`. */
static void remove_where(struct run *run, bool *unwanted)
{
    guint kept = 0;

    bequeath_energy(run, unwanted);
    for (guint i = 0; i < run->processes->len; i++) {
        struct process *process = g_steal_pointer(&run->processes->pdata[i]);

        if (unwanted[i])
            process_free(process);
        else
            run->processes->pdata[kept++] = process;
    }
    g_ptr_array_set_size(run->processes, (gint)kept);
    g_free(unwanted);
}

static int by_rank_and_start(const struct process *const *a, const struct process *const *b)
{
    return COMPARE((*a)->rank, (*b)->rank) ?:
           COMPARE(block_of(*a)->started.realtime_ns, block_of(*b)->started.realtime_ns) ?:
           COMPARE((*a)->source->id, (*b)->source->id);
}

/* What the command of `taut run` does around a launch is no part of the ranks that it launches. */
static void drop_strays(struct run *run)
{
    GPtrArray *processes = run->processes;
    bool *unwanted = g_new0(bool, processes->len + 1);
    bool has_launch = false;

    for (guint i = 0; i < processes->len; i++)
        has_launch |= block_of(processes->pdata[i])->task != TAUT_TASK_COMMAND;
    for (guint i = 0; i < processes->len; i++) {
        struct process *process = processes->pdata[i];

        process->rank = (guint)CLAMP(block_of(process)->rank, 0, MAX_RANKS);
        unwanted[i] = has_launch && block_of(process)->task == TAUT_TASK_COMMAND &&
                      !source_has_calls(process);
        if (!process->source->has_block || process->rank == MAX_RANKS) {
            run->is_damaged = unwanted[i] = true;
            run_note(run, "a process on %s is left out: the record of its rank is lost",
                     process->node->name);
        }
    }
    remove_where(run, unwanted);
}

static void keep_ranks(struct run *run)
{
    for (guint i = 0; i < run->processes->len; i++)
        source_drop_idle_threads(run, run->processes->pdata[i]);
    drop_strays(run);
    sort_processes(run, by_rank_and_start);

    struct process **all = (struct process **)run->processes->pdata;
    bool *unwanted = g_new0(bool, run->processes->len + 1);

    for (guint first = 0, end = 1; first < run->processes->len; end++) {
        if (end < run->processes->len && all[end]->rank == all[first]->rank)
            continue;
        source_choose_members(all + first, end - first, unwanted + first);
        first = end;
    }
    remove_where(run, unwanted);
}

/* The k-th process of a rank with a given world's name is in the k-th world of that name. */
static void number_processes(struct run *run)
{
    g_autoptr(GHashTable) worlds = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    const struct process *previous = NULL;

    for (guint i = 0; i < run->processes->len; i++) {
        struct process *process = run->processes->pdata[i];
        const struct taut_process_block *block = block_of(process);

        process->index = i;
        process->number = previous && previous->rank == process->rank ? previous->number + 1 : 0;
        process->pid = block->pid;
        process->program = run_clean_text(block->program, sizeof block->program);
        process->uses_mpi = block->flags & TAUT_PROCESS_MPI;
        process->has_unseen_messages = block->flags & TAUT_PROCESS_UNORDERED;
        process->is_helper = block->flags & TAUT_PROCESS_HELPER;
        process->starts_container = block->flags & TAUT_PROCESS_CONTAINER;
        run->rank_count =
            MAX(run->rank_count, MAX(process->rank + 1, (guint)CLAMP(block->ranks, 0, MAX_RANKS)));
        previous = process;
        if (process->number == 0)
            g_hash_table_remove_all(taken);
        for (guint64 name = block->world; process->uses_mpi && !process->world; name++) {
            if (!g_hash_table_contains(worlds, &name)) {
                guint64 *key = g_new(guint64, 1);

                *key = name;
                g_hash_table_insert(worlds, key, GUINT_TO_POINTER(g_hash_table_size(worlds) + 1));
            }
            if (g_hash_table_add(taken, g_hash_table_lookup(worlds, &name)))
                process->world = GPOINTER_TO_UINT(g_hash_table_lookup(worlds, &name));
        }
    }
}

/* A node has an end for each step that joined the results. A process's is the first after its
 * start. */
static bool is_sooner_end(const struct process *process, guint64 time, guint64 known)
{
    return time >= block_of(process)->started.monotonic_ns && (!known || time < known);
}

/* NULL if it was not recorded. */
static const struct taut_task_end *end_of_task(const struct process *process)
{
    const GArray *ends = node_of(process)->task_ends;
    const struct taut_task_end *found = NULL;

    for (guint i = 0; i < ends->len; i++) {
        const struct taut_task_end *end = &g_array_index(ends, struct taut_task_end, i);

        if (end->task == block_of(process)->task &&
            is_sooner_end(process, end->monotonic_ns, found ? found->monotonic_ns : 0))
            found = end;
    }
    return found;
}

/* 0 if its node was not saved after it. */
static guint64 time_of_saving(const struct process *process)
{
    const GArray *savings = node_of(process)->savings;
    guint64 found = 0;

    for (guint i = 0; i < savings->len; i++)
        if (is_sooner_end(process, g_array_index(savings, guint64, i), found))
            found = g_array_index(savings, guint64, i);
    return found;
}

static void set_ending(struct process *process, const struct clock_line *monotonic)
{
    const struct taut_process_block *block = block_of(process);

    process->end = clock_time(&process->source->clock, block->latest.ticks);
    process->node->is_saved = node_of(process)->savings->len > 0;
    process->lost_sight = !(block->flags & (TAUT_PROCESS_EXITED | TAUT_PROCESS_KILLED));
    if (!process->lost_sight) {
        process->ending = block->flags & TAUT_PROCESS_KILLED ? ENDING_SIGNAL : ENDING_EXIT;
        process->ending_code = block->exit_status;
        return;
    }

    const struct taut_task_end *task = end_of_task(process);
    guint64 ended = task ? task->monotonic_ns : time_of_saving(process);

    /* A signal to the task reaches all its processes; its exit says nothing of the others. */
    if (task && (!WIFEXITED(task->wait_status) || process->source->is_leader)) {
        process->ending = WIFEXITED(task->wait_status) ? ENDING_EXIT : ENDING_SIGNAL;
        process->ending_code = WIFEXITED(task->wait_status) ? WEXITSTATUS(task->wait_status)
                                                            : WTERMSIG(task->wait_status);
    }
    if (ended)
        process->end = MAX(process->end, clock_time(monotonic, ended));
}

static int by_sequence(gconstpointer a, gconstpointer b)
{
    const struct chunk_location *one = a, *other = b;

    return COMPARE(one->sequence, other->sequence) ?: COMPARE(other->count, one->count)
                                                   ?: COMPARE(other->flags & TAUT_BLOCK_LAST, one->flags & TAUT_BLOCK_LAST);
}

static void survey_chunks(struct thread *thread)
{
    GArray *chunks = thread->source->chunks;
    guint64 expected = 0;
    bool ends = false;

    g_array_sort(chunks, by_sequence);
    for (guint i = 0; i < chunks->len; i++) {
        const struct chunk_location *chunk = &g_array_index(chunks, struct chunk_location, i);

        ends |= (chunk->flags & TAUT_BLOCK_LAST) != 0;
        if (chunk->sequence < expected)
            continue;
        thread->gap_count += chunk->sequence > expected || chunk->flags & TAUT_BLOCK_RESUMED;
        thread->event_count += chunk->count;
        expected = (guint64)chunk->sequence + 1;
    }
    thread->gap_count += chunks->len > 0 && !ends;
}

static void place_open_call(const struct run *run, struct thread *thread)
{
    const struct taut_profile_block *profile = &thread->source->profile;
    const struct taut_entry *entry = &thread->source->open_entry;
    const struct process *process = thread->process;
    gint64 start = clock_time(&process->source->clock, profile->open_start);
    struct open_call *call = &thread->open_call;
    guint32 site = source_site(run, process, entry->site);

    *call = (struct open_call){
        .region = source_region_at(run, process, entry->region, site),
        .site = site,
        .kind = entry->kind,
        .peer = entry->peer,
        .detail = thread->has_open_call ? profile->open_detail : TAUT_ANY,
        .start = CLAMP(start, thread->start, thread->end),
        .communicator = source_communicator(run, process, entry->communicator),
    };
    call->is_mpi = g_str_has_prefix(run_region(run, call->region)->group, "mpi-");
    if (strcmp(run_region(run, call->region)->group, "mpi-completion") == 0)
        call->awaited_count = (guint)CLAMP(call->detail, 0, TAUT_MAX_AWAITED);
    memcpy(call->awaited, profile->awaited, sizeof call->awaited);
}

GArray *source_survey_entries(const struct run *run, struct thread *thread)
{
    struct thread_source *source = thread->source;
    GArray *entries = source_load_entries(run, thread);
    guint64 polled = (guint64)TAUT_LAST_POLL - (guint64)source->profile.open_detail;

    source->is_surveyed = true;
    thread->has_scopes = !source->has_final_profile;
    thread->uses_mpi = !source->has_profile && thread->lane == TAUT_LANE_NONE;
    for (guint i = 0; i < entries->len; i++) {
        const struct taut_entry *entry = &g_array_index(entries, struct taut_entry, i);
        guint32 index = source_region(run, thread->process, entry->region);
        const struct region *region = run_region(run, index);

        thread->has_scopes |= entry->kind == TAUT_KIND_SCOPE;
        thread->uses_mpi |= region->role == REGION_MPI || region->role == REGION_MPI_LIFETIME ||
                            kind_is_message(entry->kind & ~TAUT_KIND_PART);
        source->has_patterns = source->has_patterns || source_is_pattern(run, index);
    }
    /* It has no line to pair messages on, whatever a damaged record says. */
    thread->uses_mpi &= thread->lane != TAUT_LANE_READINGS;
    if (source->profile.open_entry > entries->len)
        source->profile.open_entry = 0;
    source->polled_last = !source->profile.open_entry && polled < entries->len;
    if (source->profile.open_entry || source->polled_last)
        source->open_entry =
            g_array_index(entries, struct taut_entry,
                          source->polled_last ? polled : source->profile.open_entry - 1);
    return entries;
}

/* Names need the program's files, so they wait until the thread is known to be kept. */
static void name_entries(struct run *run, struct thread *thread)
{
    if (thread->source->is_surveyed && !thread->source->has_patterns)
        return;

    g_autoptr(GArray) entries = source_survey_entries(run, thread);

    for (guint i = 0; i < entries->len; i++)
        source_name_by_site(run, thread->process, &g_array_index(entries, struct taut_entry, i));
}

static void place_thread(struct run *run, struct thread *thread)
{
    const struct thread_source *source = thread->source;
    const struct taut_profile_block *profile = &source->profile;
    struct process *process = thread->process;
    const struct clock_line *clock = &process->source->clock;

    survey_chunks(thread);
    name_entries(run, thread);
    thread->is_whole = source->has_final_profile;
    thread->start = thread->number == 0 || !source->has_profile
                        ? process->start
                        : clock_time(clock, profile->first_ticks);
    if (profile->last_ticks)
        thread->end = clock_time(clock, profile->last_ticks);
    else if (source->has_profile && !thread->is_whole)
        thread->end = clock_time(clock, profile->saved.ticks);
    else
        thread->end = process->end;
    thread->end = MAX(thread->end, thread->start);
    process->end = MAX(process->end, thread->end);
    thread->has_open_call = profile->open_entry;
    if (thread->has_open_call || source->polled_last)
        place_open_call(run, thread);
    thread->is_polling = source->polled_last && thread->end - thread->open_call.start < POLLING_NS;
}

static void set_lanes_apart(struct process *process)
{
    struct thread **all = (struct thread **)process->threads->pdata;
    guint kept = 0;

    for (guint i = 0; i < process->threads->len; i++) {
        if (all[i]->lane == TAUT_LANE_NONE)
            all[kept++] = all[i];
        else
            g_ptr_array_add(process->lanes, all[i]);
    }
    process->threads->len = kept;
}

static void place_process(struct run *run, struct process *process, guint64 origin)
{
    const struct taut_process_block *block = block_of(process);
    const struct node_source *node = node_of(process);
    const struct clock_line *clock = &process->source->clock;
    struct clock_line monotonic = node_clock_monotonic(&node->clock, origin - node->shift);
    bool made_no_call = !source_has_calls(process);

    process->source->clock =
        node_clock_ticks(&node->clock, block->started.is_counter, origin - node->shift);
    process->start = MAX(clock_time(clock, block->started.ticks), 0);
    set_ending(process, &monotonic);
    process_sort_threads(process);
    set_lanes_apart(process);
    if (process->threads->len == 0)
        thread_new(process, 0);
    for (guint i = 0; i < process->lanes->len; i++)
        place_thread(run, process->lanes->pdata[i]);
    process->main_thread = process->threads->pdata[0];
    for (guint i = 0; i < process->threads->len; i++) {
        struct thread *thread = process->threads->pdata[i];

        place_thread(run, thread);
        thread->is_whole |= made_no_call;
        if (thread->number == block->init_thread)
            process->main_thread = thread;
    }
    process->finalized = block->finalize_start;
    process->work_start = process->uses_mpi ? clock_time(clock, block->init_end) : process->start;
    process->work_end =
        process->finalized ? clock_time(clock, block->finalize_start) : process->main_thread->end;
    process->work_end = MAX(process->work_end, process->work_start);
    run->elapsed = MAX(run->elapsed, process->end);
}

void source_arrange(struct run *run)
{
    keep_ranks(run);
    number_processes(run);
    source_gather_communicators(run);

    guint64 origin = source_align_nodes(run);

    /* A date past 2116 is damage, and times could not be added to it. */
    run->started_unix = origin < 4 * CLOCK_TIME_LIMIT ? (gint64)origin : 0;
    for (guint i = 0; i < run->processes->len; i++)
        place_process(run, run->processes->pdata[i], origin);
    source_list_lines(run);
}
