#include "tools/read/tau/trace_merge.h"

#include <string.h>

#include "tools/read/blocks.h"

enum {
    ALL_BUFFERS = 16 << 20,
    SMALLEST_BUFFER = 4 << 10,
    LARGEST_BUFFER = 128 << 10,
    MAX_OPEN_FILES = 512,
    TYPE_BITS = 4,
};

#define NEVER G_MAXUINT64

/* One file's definitions: from its ids to the merged id, shifted, and the type. */
struct dialect {
    struct edf_map codes;
    bool lacks_names;
};

struct input {
    struct trace_reader reader;
    struct dialect *dialect;
    guint16 node_shift;
};

struct trace_merge {
    const GArray *files;
    struct input *inputs;
    guint input_count;
    GHashTable *dialects; /* by path */
    struct edf *edf, *guesses;

    /* A tournament. A key is the time since `origin`, and in its low bits the input. */
    guint64 *tree;
    gsize leaves;
    guint index_bits;
    guint64 origin, shift, latest;

    GHashTable *is_closed; /* by node and thread */
    GArray *threads;       /* their first records; and how many have been closed at the end: */
    guint closed_count;
    struct trace_merge_totals totals;
    GError *error;
};

static guint32 adopt(struct trace_merge *merge, const struct edf_event *event)
{
    guint index = edf_intern(merge->edf, event);

    return (guint32)edf_at(merge->edf, index)->id << TYPE_BITS | event->type;
}

static void free_dialect(void *data)
{
    edf_map_clear(&((struct dialect *)data)->codes);
    g_free(data);
}

static struct dialect *dialect_of(struct trace_merge *merge, const char *path, GError **error)
{
    struct dialect *dialect = g_hash_table_lookup(merge->dialects, path);
    g_autoptr(Edf) edf = dialect ? NULL : edf_read(path, error);

    if (!edf)
        return dialect;
    dialect = g_new0(struct dialect, 1);
    for (guint i = 0; i < edf->events->len; i++)
        edf_map_set(&dialect->codes, edf_at(edf, i)->id, adopt(merge, edf_at(edf, i)));
    g_hash_table_insert(merge->dialects, (char *)path, dialect);
    return dialect;
}

static inline guint64 key_of(const struct trace_merge *merge, gsize index)
{
    struct trace_reader *reader = &merge->inputs[index].reader;

    while (trace_reader_has_more(reader) && G_UNLIKELY(trace_record_is_blank(reader->at)))
        reader->at++;
    if (G_UNLIKELY(reader->at == reader->end))
        return NEVER;

    guint64 since = MAX(reader->at->time, merge->origin) - merge->origin;

    return MIN(since, (NEVER >> merge->index_bits) - 1) << merge->index_bits | index;
}

static inline void schedule(struct trace_merge *merge, gsize index, guint64 key)
{
    guint64 *tree = merge->tree;

    for (gsize at = merge->leaves + index; at > 1; at /= 2) {
        tree[at] = key;
        key = MIN(key, tree[at ^ 1]);
    }
    tree[1] = key;
}

static bool open_inputs(struct trace_merge *merge, bool renumbers_nodes, GError **error)
{
    gsize room = CLAMP(ALL_BUFFERS / MAX(merge->files->len, 1), SMALLEST_BUFFER, LARGEST_BUFFER);
    guint kept = blocks_files_to_keep(MAX_OPEN_FILES);

    for (guint i = 0; i < merge->files->len; i++) {
        const struct trace_file *file = &g_array_index(merge->files, struct trace_file, i);
        struct input *input = &merge->inputs[i];

        if (!trace_reader_open(&input->reader, file->path, room, i < kept, error))
            return false;
        merge->input_count++;
        if (!trace_reader_has_more(&input->reader)) {
            merge->totals.empty_files++;
            continue;
        }
        if (renumbers_nodes && file->node > TRACE_MAX_NUMBER)
            return fail(error, "%s is of a node that a trace cannot number", file->path);
        if (renumbers_nodes && file->is_one_thread)
            input->node_shift = (guint16)(file->node - input->reader.at->node);
        merge->origin = MIN(merge->origin, input->reader.at->time);
        input->dialect = dialect_of(merge, file->edf_path, error);
        if (!input->dialect)
            return false;
    }
    return merge->totals.empty_files < merge->input_count ||
           fail(error,
                "the traces are empty: TAU writes only when a buffer fills or a thread ends");
}

struct trace_merge *trace_merge_new(const GArray *files, struct trace_merge_options options,
                                    GError **error)
{
    struct trace_merge *merge = g_new(struct trace_merge, 1);
    guint bits = g_bit_storage(MAX(files->len, 2) - 1);

    *merge = (struct trace_merge){
        .files = files,
        .inputs = g_new0(struct input, files->len),
        .dialects = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_dialect),
        .edf = edf_new(),
        .guesses = edf_new(),
        .tree = g_new(guint64, (gsize)2 << bits),
        .leaves = (gsize)1 << bits,
        .index_bits = bits,
        .origin = NEVER,
        .is_closed = g_hash_table_new(NULL, NULL),
        .threads = g_array_new(FALSE, FALSE, sizeof(struct trace_record)),
    };
    if (!open_inputs(merge, options.renumbers_nodes, error)) {
        trace_merge_free(merge);
        return NULL;
    }
    merge->shift = options.starts_at_zero ? merge->origin : 0;
    memset(merge->tree, 0xff, 2 * merge->leaves * sizeof *merge->tree);
    for (guint i = 0; i < files->len; i++)
        schedule(merge, i, key_of(merge, i));
    return merge;
}

void trace_merge_free(struct trace_merge *merge)
{
    for (guint i = 0; i < merge->input_count; i++)
        trace_reader_close(&merge->inputs[i].reader, NULL);
    g_free(merge->inputs);
    g_hash_table_unref(merge->dialects);
    edf_free(merge->edf);
    edf_free(merge->guesses);
    g_free(merge->tree);
    g_hash_table_unref(merge->is_closed);
    g_array_unref(merge->threads);
    g_clear_error(&merge->error);
    g_free(merge);
}

/* 0 on an error. */
static guint32 guess(struct trace_merge *merge, struct input *input,
                     const struct trace_record *record)
{
    if (!edf_guess(merge->guesses, record, input->reader.path, &merge->error))
        return 0;

    guint32 code = adopt(merge, edf_at(merge->guesses, merge->guesses->events->len - 1));

    edf_map_set(&input->dialect->codes, record->event, code);
    merge->totals.nameless_files += !input->dialect->lacks_names;
    input->dialect->lacks_names = true;
    return code;
}

/* Follows the threads' beginnings and ends. False for a record of a closing pair. */
static bool keeps_place(struct trace_merge *merge, enum edf_type type,
                        const struct trace_record *record)
{
    gpointer key = GUINT_TO_POINTER((guint)record->thread << 16 | record->node), was_closed = NULL;

    if (!g_hash_table_lookup_extended(merge->is_closed, key, NULL, &was_closed))
        g_array_append_val(merge->threads, *record);

    bool is_closed = type == EDF_CLOSE || (was_closed && type == EDF_WALL_CLOCK);

    g_hash_table_insert(merge->is_closed, key, GINT_TO_POINTER(is_closed));
    return !is_closed;
}

static gsize give_closing_pairs(struct trace_merge *merge, struct trace_record *records, gsize room)
{
    gsize count = 0;

    for (; count + 2 <= room && merge->closed_count < merge->threads->len; count += 2) {
        struct trace_record record =
            g_array_index(merge->threads, struct trace_record, merge->closed_count++);

        record.time = merge->latest;
        record.event = (gint32)(adopt(merge, edf_tracer_event(EDF_ID_CLOSE)) >> TYPE_BITS);
        record.parameter = 0;
        records[count] = record;
        record.event = (gint32)(adopt(merge, edf_tracer_event(EDF_ID_WALL_CLOCK)) >> TYPE_BITS);
        record.parameter = (gint64)((merge->latest + merge->shift) / TRACE_TICKS_PER_S);
        records[count + 1] = record;
    }
    return count;
}

gsize trace_merge_next(struct trace_merge *merge, struct trace_record *records, gsize room)
{
    gsize count = 0;

    while (count < room && merge->tree[1] != NEVER && !merge->error) {
        gsize index = merge->tree[1] & (merge->leaves - 1);
        struct input *input = &merge->inputs[index];
        struct trace_record record = *input->reader.at++;
        guint32 code =
            edf_map_get(&input->dialect->codes, record.event) ?: guess(merge, input, &record);
        enum edf_type type = code & ((1 << TYPE_BITS) - 1);
        guint64 key = key_of(merge, index);

        if (key != merge->tree[1])
            schedule(merge, index, key);
        record.event = (gint32)(code >> TYPE_BITS);
        record.node += input->node_shift;
        record.time -= MIN(record.time, merge->shift);
        merge->latest = MAX(merge->latest, record.time);
        records[count] = record;
        count += G_LIKELY(type < EDF_INIT || type == EDF_OTHER) ||
                 keeps_place(merge, type, &records[count]);
    }
    if (count == 0)
        count = give_closing_pairs(merge, records, room);
    merge->totals.records += count;
    return merge->error ? 0 : count;
}

bool trace_merge_end(struct trace_merge *merge, struct output *definitions,
                     struct trace_merge_totals *totals, GError **error)
{
    GHashTableIter threads;
    gpointer is_closed;

    if (merge->error) {
        g_propagate_error(error, g_steal_pointer(&merge->error));
        return false;
    }
    for (guint i = 0; i < merge->input_count; i++)
        if (!trace_reader_close(&merge->inputs[i].reader, error))
            return false;
    edf_write(merge->edf->events, definitions);
    *totals = merge->totals;
    totals->threads = merge->threads->len;
    g_hash_table_iter_init(&threads, merge->is_closed);
    while (g_hash_table_iter_next(&threads, NULL, &is_closed))
        totals->unclosed_threads += !is_closed;
    return true;
}
