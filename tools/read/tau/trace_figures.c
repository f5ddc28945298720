/* A thread's profile, summed from its TAU trace. */
#include <math.h>

#include "tools/pair_keys.h"
#include "tools/read/tau/trace_digest.h"

/* The latest reading of a running total. */
struct reading {
    double value;
    guint64 moment;
};

struct summing {
    const struct digest *digest;
    struct figures *figures;
    GHashTable *places; /* by parent and region: a number */
    GHashTable *rows;   /* by such a number and the shape of a message */
    GHashTable *values, *meters, *readings;
    guint32 open[TAUT_MAX_DEPTH + 2]; /* the rows of the thread and of its open scopes */
    guint depth;
    guint32 ended_row; /* of the latest call to end, which was when, and the how-manyth: */
    gint64 ended_at;
    guint64 moment;
};

static struct row *row_at(const struct summing *summing, guint32 index)
{
    return &g_array_index(summing->figures->rows, struct row, index);
}

/* The number that `key` has; a new key gets `next`. */
static guint32 number_of(GHashTable *table, gpointer key, guint32 next)
{
    guint32 found = GPOINTER_TO_UINT(g_hash_table_lookup(table, key));

    if (!found)
        g_hash_table_insert(table, key, GUINT_TO_POINTER(next + 1));
    return found ? found - 1 : next;
}

/* `message` may be NULL. */
static guint32 row_of(struct summing *summing, guint32 parent, guint32 region, guint8 kind,
                      const struct operation *message)
{
    GArray *rows = summing->figures->rows;
    struct row row = {region, .peer = TAUT_NO_PEER, .kind = kind, .parent = parent};
    guint32 place =
        number_of(summing->places, pair_key(parent, region), g_hash_table_size(summing->places));

    if (message) {
        row.kind = message->type == OPERATION_SEND ? TAUT_KIND_SEND : TAUT_KIND_RECEIVE;
        row.communicator = IMPORT_WORLD_INDEX;
        row.peer = message->peer;
        row.size_class = message->value ? (guint8)g_bit_storage(message->value) : 0;
    }

    guint32 shape = (guint32)row.kind << 24 | (guint32)row.size_class << 16 | (guint16)row.peer;
    guint32 index = number_of(summing->rows, pair_key(place, shape), rows->len);

    if (index == rows->len)
        g_array_append_val(rows, row);
    return index;
}

static void end_call(struct summing *summing, guint32 index, const struct call *call)
{
    struct row *row = row_at(summing, index), *parent = row_at(summing, row->parent);
    gint64 length = call->end - call->start;

    row->calls += call->form == CALL_WHOLE;
    row->operations += call->form == CALL_WHOLE && !kind_is_message(row->kind);
    row->inclusive += length;
    row->exclusive += length;
    parent->subcalls += call->form == CALL_WHOLE;
    parent->exclusive -= length;
    summing->ended_row = index;
    summing->ended_at = call->end;
    summing->moment++;
}

static void add_leaf(struct summing *summing, const struct call *call)
{
    guint32 parent = summing->open[summing->depth], region = call->region, index = 0;
    bool is_call = region != summing->digest->message_region;

    if (!is_call && parent) {
        region = row_at(summing, parent)->region;
        parent = row_at(summing, parent)->parent;
    }
    for (guint i = 0; i < call->operation_count; i++) {
        const struct operation *message = &call->operations[i];

        if (message->type == OPERATION_COMPLETE)
            break;
        index = row_of(summing, parent, region, 0, message);

        struct row *row = row_at(summing, index);

        row->operations++;
        *(message->type == OPERATION_SEND ? &row->sent : &row->received) += message->value;
    }
    if (is_call && call->operation_count != 1)
        index = row_of(summing, parent, region, TAUT_KIND_PLAIN, NULL);
    if (is_call)
        end_call(summing, index, call);
}

static void add_value(struct summing *summing, const struct call *call)
{
    GArray *values = summing->figures->values;
    guint32 index = number_of(summing->values, GUINT_TO_POINTER(call->counter), values->len);

    if (index == values->len)
        g_array_append_vals(
            values, &(struct value){call->counter, .least = INFINITY, .most = -INFINITY}, 1);

    struct value *value = &g_array_index(values, struct value, index);

    value->count++;
    value->sum += call->value;
    value->squares += call->value * call->value;
    value->least = MIN(value->least, call->value);
    value->most = MAX(value->most, call->value);
}

/* TAU reads its metrics after each entry and exit, so a rise belongs to what ran just before. */
static void add_total(struct summing *summing, const struct call *call)
{
    GArray *meters = summing->figures->meters;
    struct reading *latest =
        g_hash_table_lookup(summing->readings, GUINT_TO_POINTER(call->counter));

    if (!latest) {
        latest = g_new(struct reading, 1);
        g_hash_table_insert(summing->readings, GUINT_TO_POINTER(call->counter), latest);
    } else {
        bool follows_exit = latest->moment != summing->moment && call->start == summing->ended_at;
        guint32 row = follows_exit ? summing->ended_row : summing->open[summing->depth];
        guint32 index = number_of(summing->meters, pair_key(call->counter, row), meters->len);

        if (index == meters->len)
            g_array_append_vals(meters, &(struct meter){call->counter, row, 0}, 1);
        g_array_index(meters, struct meter, index).total += call->value - latest->value;
    }
    *latest = (struct reading){call->value, summing->moment};
}

static void add(struct summing *summing, const struct call *call)
{
    if (call->type == CALL_LEAF) {
        add_leaf(summing, call);
    } else if (call->type == CALL_OPENS) {
        summing->open[summing->depth + 1] =
            row_of(summing, summing->open[summing->depth], call->region, TAUT_KIND_SCOPE, NULL);
        summing->depth++;
    } else if (call->type == CALL_CLOSES) {
        end_call(summing, summing->open[summing->depth--], call);
    } else if (run_counter(summing->digest->run, call->counter)->is_total) {
        if (summing->figures->meters)
            add_total(summing, call);
    } else if (summing->figures->values) {
        add_value(summing, call);
    }
}

void trace_figures(void *digest, const struct thread *thread, struct figures *figures)
{
    g_autoptr(GHashTable) places = g_hash_table_new(pair_hash, NULL);
    g_autoptr(GHashTable) rows = g_hash_table_new(pair_hash, NULL);
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) meters = g_hash_table_new(pair_hash, NULL);
    g_autoptr(GHashTable) readings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct summing summing = {digest, figures,  places, rows,      values,
                              meters, readings, {0},    .depth = 0};
    gint64 life = thread->end - thread->start;
    struct row application = {REGION_APPLICATION, .calls = 1, .inclusive = life, .exclusive = life};
    struct call call;

    g_array_append_val(figures->rows, application);
    if (thread->event_count == 0)
        return;

    void *cursor = trace_cursor_begin(digest, thread);

    while (trace_cursor_next(cursor, &call))
        add(&summing, &call);
    trace_cursor_end(cursor);
    rows_mark_recursion(figures->rows);
}
