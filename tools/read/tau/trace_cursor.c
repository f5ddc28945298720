/* A thread's digest as calls. */
#include "runtime/record/varint.h"
#include "tools/read/tau/trace_digest.h"

struct scope {
    gint64 start;
    guint32 region;
};

struct cursor {
    struct digest *digest;
    const struct thread *thread;
    struct spill_reader reader;
    gint64 time;
    guint64 request;
    GHashTable *places;
    struct operation *operations; /* for the next leaf */
    guint operation_count, operation_room, receive_count;
    struct scope *scopes;
    guint depth, scope_room;
};

void *trace_cursor_begin(void *digest, const struct thread *thread)
{
    struct cursor *cursor = g_new(struct cursor, 1);

    /* Requests must be unique in the process. */
    *cursor = (struct cursor){digest, thread, .time = thread->start,
                              .request = (guint64)thread->number << 32};
    spill_reader_init(&cursor->reader, g_hash_table_lookup(cursor->digest->streams, thread));
    return cursor;
}

void trace_cursor_end(void *data)
{
    struct cursor *cursor = data;
    g_autoptr(GError) error = NULL;

    if (!spill_check(cursor->digest->spill, &error)) {
        cursor->digest->run->is_damaged = true;
        run_note(cursor->digest->run, "part of the trace is missing: %s", error->message);
    }
    spill_reader_clear(&cursor->reader);
    g_clear_pointer(&cursor->places, g_hash_table_unref);
    g_free(cursor->operations);
    g_free(cursor->scopes);
    g_free(cursor);
}

static struct operation *new_operation(struct cursor *cursor)
{
    if (G_UNLIKELY(cursor->operation_count == cursor->operation_room)) {
        cursor->operation_room = 2 * cursor->operation_room + 4;
        cursor->operations = g_renew(struct operation, cursor->operations, cursor->operation_room);
    }
    return &cursor->operations[cursor->operation_count++];
}

static void add_message(struct cursor *cursor, bool is_receive, gint64 parameter)
{
    struct trace_message message = trace_message_unpack(parameter);

    if (is_receive)
        message.length = trace_lengths_of(cursor->digest->lengths, &cursor->places,
                                          cursor->thread->process->rank, message);
    cursor->receive_count += is_receive;
    *new_operation(cursor) = (struct operation){
        .type = is_receive ? OPERATION_POST : OPERATION_SEND,
        .peer = (gint32)message.peer,
        .tag = message.tag,
        .communicator_index = IMPORT_WORLD_INDEX,
        .communicator = TAUT_COMMUNICATOR_WORLD,
        .value = message.length,
    };
}

/* A call can block in only one receive; more are requests that it both posts and completes. */
static void add_completions(struct cursor *cursor)
{
    for (guint i = 0, count = cursor->operation_count; i < count; i++) {
        if (cursor->operations[i].type != OPERATION_POST)
            continue;
        cursor->operations[i].request = ++cursor->request;
        *new_operation(cursor) =
            (struct operation){.type = OPERATION_COMPLETE, .request = cursor->request};
    }
}

static void give_operations(struct cursor *cursor, struct call *call)
{
    const struct operation *first = cursor->operations;

    if (cursor->operation_count == 1) {
        call->kind = cursor->receive_count ? TAUT_KIND_RECEIVE : TAUT_KIND_SEND;
        call->peer = first->peer;
        call->detail = first->tag;
        call->bytes = first->value;
    }
    if (cursor->receive_count > 1)
        add_completions(cursor);
    call->communicator = IMPORT_WORLD_INDEX;
    call->operations = cursor->operations;
    call->operation_count = cursor->operation_count;
    cursor->operation_count = cursor->receive_count = 0;
}

static void open_scope(struct cursor *cursor, struct call *call)
{
    if (G_UNLIKELY(cursor->depth == cursor->scope_room)) {
        cursor->scope_room = 2 * cursor->scope_room + 4;
        cursor->scopes = g_renew(struct scope, cursor->scopes, cursor->scope_room);
    }
    cursor->scopes[cursor->depth++] = (struct scope){call->start, call->region};
    call->type = CALL_OPENS;
    call->kind = TAUT_KIND_SCOPE;
}

static void close_scope(struct cursor *cursor, struct call *call, bool is_unfinished)
{
    const struct scope *scope = &cursor->scopes[--cursor->depth];

    call->type = CALL_CLOSES;
    call->kind = TAUT_KIND_SCOPE;
    call->form = is_unfinished ? CALL_UNFINISHED : CALL_WHOLE;
    call->depth = (guint16)cursor->depth;
    call->start = scope->start;
    call->region = scope->region;
}

static inline gint64 advance(struct cursor *cursor)
{
    return cursor->time += (gint64)taut_get_varint(&cursor->reader.at) * TRACE_NS_PER_TICK;
}

bool trace_cursor_next(void *data, struct call *call)
{
    static const struct call blank = {.peer = TAUT_NO_PEER};
    struct cursor *cursor = data;
    const guint8 **at = &cursor->reader.at;

    while (spill_reader_has_more(&cursor->reader)) {
        guint64 head = taut_get_varint(at);
        enum item_type type = head & ((1 << ITEM_TYPE_BITS) - 1);
        guint32 index = (guint32)(head >> ITEM_TYPE_BITS);
        gint64 time = advance(cursor);

        if (type == ITEM_SEND || type == ITEM_RECEIVE) {
            add_message(cursor, type == ITEM_RECEIVE, (gint64)taut_get_varint(at));
            continue;
        }
        *call = blank;
        call->start = call->end = time;
        call->depth = (guint16)cursor->depth;
        *(type == ITEM_VALUE ? &call->counter : &call->region) = index;
        if (type == ITEM_VALUE) {
            call->type = CALL_VALUE;
            call->kind = TAUT_KIND_VALUE;
            call->value = (double)taut_unzigzag(taut_get_varint(at));
        } else if (type == ITEM_OPENS) {
            open_scope(cursor, call);
        } else if (type == ITEM_CLOSES || type == ITEM_UNFINISHED_SCOPE) {
            close_scope(cursor, call, type == ITEM_UNFINISHED_SCOPE);
        } else {
            call->end = advance(cursor);
            call->form = type == ITEM_LEAF ? CALL_WHOLE : CALL_UNFINISHED;
            if (cursor->operation_count)
                give_operations(cursor, call);
        }
        return true;
    }
    return false;
}
