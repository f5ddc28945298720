/* TAU's traces, a file for each thread or merged. */
#include <string.h>

#include "tools/pair_keys.h"
#include "tools/read/tau/edf.h"
#include "tools/read/tau/origin.h"
#include "tools/read/tau/timer_names.h"
#include "tools/read/tau/trace_files.h"
#include "tools/read/tau/trace_thread.h"
#include "tools/units.h"

enum { READ_BYTES = 192 << 10, MAX_THREADS = 1 << 18, RECENT_BITS = 12, HARMLESS_STEP_BACK = 10 };

/* In ticks: the last year that nanoseconds can count, 2255, and a run of ten years. */
#define LATEST_TIME ((guint64)1 << 53)
#define LONGEST_RUN ((guint64)10 * 365 * 24 * 3600 * TRACE_TICKS_PER_S)

/* A thread, as the files are read. */
struct member {
    struct trace_thread state;
    guint32 key;                   /* the node and thread in its records */
    const struct trace_file *file; /* the one that has its records */
    guint64 first_time;            /* of any record */
    bool has_records, lacks_names;
};

struct import {
    struct digest *digest;
    struct run *run;
    struct trace_flaws flaws;
    guint unclosed_count, nameless_count; /* files */
    const char *first_unclosed;
    GPtrArray *members;
    GHashTable *members_by_thread;
    struct member *recent[1 << RECENT_BITS];

    /* Of the file in hand. */
    const char *edf_path;
    struct edf *edf;
    struct edf_map indexes; /* one more than each event's */
    GPtrArray *meanings;    /* by that index; NULL until the event is met */
    guint defined_count;
};

static void free_member(void *data)
{
    g_free(((struct member *)data)->state.timers);
    g_free(data);
}

static struct member *member_of(struct import *import, const struct trace_file *file, guint node,
                                guint number, GError **error)
{
    if (node > TRACE_MAX_NUMBER) {
        fail(error, "%s is of node %u, but a trace of TAU's can number only %u", file->path, node,
             TRACE_MAX_NUMBER + 1);
        return NULL;
    }

    struct thread *thread = import_thread(import->run, node, file->context, number, NULL);
    struct member *member = g_hash_table_lookup(import->members_by_thread, thread);

    if (member && member->file != file) {
        fail(error, "%s and %s both hold thread %u of node %u", member->file->path, file->path,
             number, node);
        return NULL;
    }
    if (member)
        return member;
    if (import->members->len == MAX_THREADS || import->digest->spill) {
        fail(error, "%s has more than %s threads, or changed while it was read", file->path,
             units_count(MAX_THREADS).text);
        return NULL;
    }
    member = g_new(struct member, 1);
    *member = (struct member){
        {import->digest, &import->flaws, thread, .has_own_file = file->is_one_thread},
        .key = node << 16 | number,
        .file = file};
    g_ptr_array_add(import->members, member);
    g_hash_table_insert(import->members_by_thread, thread, member);
    return member;
}

static inline struct member *author_of(struct import *import, const struct trace_file *file,
                                       const struct trace_record *record, GError **error)
{
    guint32 key = (guint32)record->node << 16 | record->thread;
    struct member **recent =
        &import->recent[(record->node + record->thread * 0x9e5u) % (1 << RECENT_BITS)];

    if (G_UNLIKELY(!*recent || (*recent)->key != key || (*recent)->file != file))
        *recent = member_of(import, file, record->node, record->thread, error);
    return *recent;
}

static bool list_threads(struct import *import, const struct trace_file *file, GError **error)
{
    struct trace_reader reader;
    bool is_good = true;

    if (file->is_one_thread)
        return member_of(import, file, file->node, file->thread, error);
    if (!trace_reader_open(&reader, file->path, READ_BYTES, true, error))
        return false;
    while (is_good && trace_reader_has_more(&reader)) {
        for (const struct trace_record *at = reader.at; is_good && at < reader.end; at++)
            is_good = trace_record_is_blank(at) || author_of(import, file, at, error);
        reader.at = reader.end;
    }
    return trace_reader_close(&reader, is_good ? error : NULL) && is_good;
}

static void forget_definitions(struct import *import)
{
    g_clear_pointer(&import->edf, edf_free);
    edf_map_clear(&import->indexes);
    g_ptr_array_set_size(import->meanings, 0);
}

static bool load_definitions(struct import *import, const char *path, GError **error)
{
    if (g_strcmp0(path, import->edf_path) == 0)
        return true;
    forget_definitions(import);
    import->edf_path = path;
    import->edf = edf_read(path, error);
    if (!import->edf)
        return false;
    import->defined_count = import->edf->events->len;
    g_ptr_array_set_size(import->meanings, (int)import->defined_count);
    for (guint i = 0; i < import->defined_count; i++)
        edf_map_set(&import->indexes, edf_at(import->edf, i)->id, i + 1);
    return true;
}

static struct meaning timer_meaning(struct run *run, const struct edf_event *event)
{
    guint32 index = tau_timer_region(run, event->name, event->group);
    const struct region *region = run_region(run, index);
    bool is_lifetime = region->role == REGION_MPI_LIFETIME;
    bool ends_work = is_lifetime && strcmp(region->name, "MPI_Finalize") == 0;

    return (struct meaning){
        index == REGION_APPLICATION           ? MEANS_APPLICATION
        : strcmp(event->group, "TRACER") == 0 ? MEANS_FLUSH
                                              : MEANS_TIMER,
        index,
        .is_mpi = is_lifetime || region->role == REGION_MPI,
        .is_one_sided = strcmp(region->group, "mpi-one-sided") == 0,
        .begins_work = is_lifetime && !ends_work,
        .ends_work = ends_work,
    };
}

static struct meaning meaning_of(struct run *run, const struct edf_event *event)
{
    static const enum meaning_type types[EDF_OTHER + 1] = {
        [EDF_VALUE] = MEANS_VALUE,
        [EDF_TOTAL] = MEANS_TOTAL,
        [EDF_SEND] = MEANS_SEND,
        [EDF_RECEIVE] = MEANS_RECEIVE,
    };
    bool is_offset = g_str_has_prefix(event->name, "TauTraceClockOffset") &&
                     !strstr(event->name, EDF_METADATA_MARK);

    if (event->type == EDF_TIMER)
        return timer_meaning(run, event);
    return (struct meaning){is_offset ? MEANS_CLOCK_OFFSET : types[event->type],
                            .name = event->name};
}

/* Returns one more than the event's index, or 0 on an error. */
static guint32 meet_event(struct import *import, const struct trace_file *file,
                          const struct trace_record *record, GError **error)
{
    guint32 number = edf_map_get(&import->indexes, record->event);

    if (!number) {
        if (!edf_guess(import->edf, record, file->path, error))
            return 0;
        number = import->edf->events->len;
        edf_map_set(&import->indexes, record->event, number);
        g_ptr_array_add(import->meanings, NULL);
    }

    struct meaning *meaning = g_new(struct meaning, 1);

    *meaning = meaning_of(import->run, edf_at(import->edf, number - 1));
    import->meanings->pdata[number - 1] = meaning;
    return number;
}

/* `is_closed` tells whether the last record is TAU's closing one. */
static bool digest_records(struct import *import, const struct trace_file *file,
                           struct trace_reader *reader, bool *is_closed, GError **error)
{
    struct member *member =
        file->is_one_thread ? member_of(import, file, file->node, file->thread, error) : NULL;
    guint32 number = 0, previous = 0;

    while (trace_reader_has_more(reader)) {
        const struct trace_record *record = reader->at++;

        if (G_UNLIKELY(trace_record_is_blank(record)))
            continue;
        if (G_UNLIKELY(record->time >= LATEST_TIME))
            return fail(error, "%s is damaged: it has a record from after the year 2255",
                        file->path);
        if (!file->is_one_thread && !(member = author_of(import, file, record, error)))
            return false;
        if (G_UNLIKELY(!member->has_records)) {
            member->has_records = true;
            member->first_time = record->time;
            member->state.node = record->node;
        }
        previous = number;
        number = edf_map_get(&import->indexes, record->event);
        if (G_UNLIKELY(!number || !import->meanings->pdata[number - 1]) &&
            !(number = meet_event(import, file, record, error)))
            return false;
        member->lacks_names |= number > import->defined_count;
        trace_thread_take(&member->state, import->meanings->pdata[number - 1], record);
    }
    *is_closed = previous && edf_at(import->edf, previous - 1)->type == EDF_CLOSE &&
                 edf_at(import->edf, number - 1)->type == EDF_WALL_CLOCK;
    return true;
}

/* The file's threads are the members from `*next` on, which moves past them. */
static bool digest_file(struct import *import, const struct trace_file *file, guint *next,
                        GError **error)
{
    struct trace_reader reader;
    bool is_closed = false, lacks_names = false;

    if (!load_definitions(import, file->edf_path, error) ||
        !trace_reader_open(&reader, file->path, READ_BYTES, true, error))
        return false;

    bool is_good = digest_records(import, file, &reader, &is_closed, error);

    if (!trace_reader_close(&reader, is_good ? error : NULL) || !is_good)
        return false;
    for (; *next < import->members->len; ++*next) {
        struct member *member = import->members->pdata[*next];

        if (member->file != file)
            break;
        trace_thread_end(&member->state, is_closed);
        member->state.thread->is_whole &= !member->lacks_names;
        lacks_names |= member->lacks_names;
    }
    if (lacks_names && import->nameless_count++ == 0)
        run_note(import->run, "%s %s, so some events are shown by their numbers", file->edf_path,
                 import->edf->is_missing ? "is missing" : "lacks definitions");
    if (!is_closed && import->unclosed_count++ == 0)
        import->first_unclosed = file->path;
    return true;
}

static void note_flaws(const struct import *import)
{
    const struct trace_flaws *flaws = &import->flaws;
    struct run *run = import->run;
    guint cut = 0;

    for (guint i = 0; i < import->members->len; i++)
        cut += !((struct member *)import->members->pdata[i])->state.thread->is_whole;
    if (import->unclosed_count)
        run_note(run,
                 "%s%s lacks TAU's closing records, as after a killed run: what TAU had not "
                 "yet written is lost",
                 import->first_unclosed, import->unclosed_count > 1 ? ", like others," : "");
    else if (cut && !import->nameless_count)
        run_note(run, "the traces of %u of %u threads end inside a timer", cut,
                 import->members->len);
    if (flaws->too_deep)
        run_note(run,
                 "%s calls inside %d or more timers are left out; their time is their callers'",
                 units_count(flaws->too_deep).text, TAUT_MAX_DEPTH);
    if (flaws->misnested)
        run_note(run,
                 "%s entries or exits of timers did not nest; such a timer ends with its caller",
                 units_count(flaws->misnested).text);
    if (flaws->one_sided)
        run_note(run, "one-sided transfers are shown as calls, without their messages");
    if (flaws->longest_step_back > HARMLESS_STEP_BACK)
        run_note(run, "TAU's clock stepped back by up to %s; calls in such a step have no length",
                 units_time((gint64)flaws->longest_step_back * TRACE_NS_PER_TICK).text);
    if (!trace_lengths_settle(import->digest->lengths))
        run_note(run, "some received bytes are TAU's figure, which may be the size of the buffer");
}

static void place_member(struct run *run, const struct member *member, guint64 origin)
{
    const struct trace_thread *state = &member->state;
    struct thread *thread = state->thread;
    struct process *process = thread->process;

    if (member->has_records) {
        thread->start = (gint64)(state->start - origin) * TRACE_NS_PER_TICK;
        thread->end = (gint64)(state->now - origin) * TRACE_NS_PER_TICK;
    }
    if (state->work_start) {
        guint64 end = state->work_end > state->work_start ? state->work_end : state->now;

        process->work_start = (gint64)(state->work_start - origin) * TRACE_NS_PER_TICK;
        process->work_end = (gint64)(end - origin) * TRACE_NS_PER_TICK;
    }
    import_thread(run, process->rank, process->number, thread->number,
                  process_attribute(process, "Hostname"));
}

static bool place_members(const struct import *import, const char *path, GError **error)
{
    guint64 origin = LATEST_TIME, end = 0;

    for (guint i = 0; i < import->members->len; i++) {
        struct member *member = import->members->pdata[i];

        if (!member->has_records)
            continue;
        if (!member->state.has_begun)
            member->state.start = member->state.now = member->first_time;
        origin = MIN(origin, member->state.start);
        end = MAX(end, member->state.now);
    }
    origin = MIN(origin, end);
    if (end - origin > LONGEST_RUN)
        return fail(error, "%s is damaged: its times span more than ten years", path);
    import->run->started_unix = (gint64)origin * TRACE_NS_PER_TICK;
    for (guint i = 0; i < import->members->len; i++)
        place_member(import->run, import->members->pdata[i], origin);
    return true;
}

static bool digest_files(struct import *import, const GArray *files, GError **error)
{
    struct digest *digest = import->digest;

    for (guint i = 0; i < files->len; i++)
        if (!list_threads(import, &g_array_index(files, struct trace_file, i), error))
            return false;
    if (import->members->len == 0)
        return fail(error, "%s is empty", g_array_index(files, struct trace_file, 0).path);
    digest->spill = spill_new(g_get_tmp_dir(), import->members->len);
    for (guint i = 0; i < import->members->len; i++) {
        struct trace_thread *state = &((struct member *)import->members->pdata[i])->state;

        state->stream = spill_stream(digest->spill, i);
        g_hash_table_insert(digest->streams, state->thread, state->stream);
    }
    for (guint i = 0, next = 0; i < files->len; i++)
        if (!digest_file(import, &g_array_index(files, struct trace_file, i), &next, error))
            return false;
    note_flaws(import);
    return spill_check(digest->spill, error);
}

static void free_digest(void *data)
{
    struct digest *digest = data;

    g_clear_pointer(&digest->spill, spill_free);
    g_array_unref(digest->files);
    g_hash_table_unref(digest->streams);
    trace_lengths_free(digest->lengths);
    g_free(digest);
}

static void *open_trace(struct run *run, const char *const *paths, GError **error)
{
    g_autoptr(GArray) files = trace_files_find(paths, error);

    if (!files || files->len == 0)
        return NULL;

    g_autofree char *note = origin_sift_traces(files, &run->is_damaged);

    if (note)
        run_note(run, "%s", note);

    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(free_member);
    g_autoptr(GHashTable) members_by_thread = g_hash_table_new(pair_hash, NULL);
    g_autoptr(GPtrArray) meanings = g_ptr_array_new_with_free_func(g_free);
    struct digest *digest = g_new(struct digest, 1);
    struct import import = {digest, run, .members = members, members_by_thread,
                            .meanings = meanings};

    *digest = (struct digest){run, g_array_ref(files), .streams = g_hash_table_new(pair_hash, NULL),
                              trace_lengths_new(), 0};
    if (!digest_files(&import, files, error) || !place_members(&import, paths[0], error))
        g_clear_pointer(&digest, free_digest);
    forget_definitions(&import);
    return digest;
}

const struct importer importer_tau_trace = {
    open_trace, free_digest, trace_figures, trace_cursor_begin, trace_cursor_next, trace_cursor_end,
};
