#include "tools/read/transfers.h"

/*
 * The record does not say which sends MPI finished at once, so sends must be forgotten with age.
 * They fade from `recent` to one bit in `faded`, and then for good. Other requests are kept.
 */
enum { FIRST_RECENT = 8, MOST_RECENT = 256, FADED_SPAN = 1 << 17 };

struct transfers {
    struct transfer *recent; /* by request, modulo their number; a free one has no request */
    guint recent_count;
    GHashTable *older; /* from request to struct transfer; or NULL */
    guint64 *faded;    /* a bit for each of the FADED_SPAN requests before `faded_end`; or NULL */
    guint64 faded_end; /* a multiple of 64 */
    struct transfer *found;
    guint found_room;
};

bool transfers_miss_a_thread(const struct process *process)
{
    for (guint i = 0; i < process->threads->len; i++) {
        const struct thread *thread = process->threads->pdata[i];

        if (thread->uses_mpi && !thread->event_count)
            return true;
    }
    return false;
}

struct transfers *transfers_new(void)
{
    struct transfers *transfers = g_new0(struct transfers, 1);

    transfers->recent = g_new0(struct transfer, FIRST_RECENT);
    transfers->recent_count = FIRST_RECENT;
    return transfers;
}

void transfers_free(struct transfers *transfers)
{
    if (transfers->older)
        g_hash_table_unref(transfers->older);
    g_free(transfers->recent);
    g_free(transfers->faded);
    g_free(transfers->found);
    g_free(transfers);
}

static inline struct transfer *cell_of(const struct transfers *transfers, guint64 request)
{
    return &transfers->recent[request & (transfers->recent_count - 1)];
}

/* NULL if the request is outside the span. */
static guint64 *faded_word(const struct transfers *transfers, guint64 request)
{
    return request < transfers->faded_end && transfers->faded_end - request <= FADED_SPAN
               ? &transfers->faded[request % FADED_SPAN / 64]
               : NULL;
}

static void fade(struct transfers *transfers, guint64 request)
{
    if (!transfers->faded)
        transfers->faded = g_new0(guint64, FADED_SPAN / 64);
    if (request >= transfers->faded_end) {
        guint64 first = transfers->faded_end / 64, last = request / 64;

        for (guint64 i = first; i <= last && i - first < FADED_SPAN / 64; i++)
            transfers->faded[i % (FADED_SPAN / 64)] = 0;
        transfers->faded_end = (last + 1) * 64;
    }

    guint64 *word = faded_word(transfers, request);

    if (word)
        *word |= (guint64)1 << request % 64;
}

static void grow(struct transfers *transfers)
{
    g_autofree struct transfer *old = transfers->recent;
    guint old_count = transfers->recent_count;

    transfers->recent_count *= 2;
    transfers->recent = g_new0(struct transfer, transfers->recent_count);
    for (guint i = 0; i < old_count; i++)
        if (old[i].request)
            *cell_of(transfers, old[i].request) = old[i];
}

static void vacate(struct transfers *transfers, guint64 request)
{
    while (cell_of(transfers, request)->request && transfers->recent_count < MOST_RECENT)
        grow(transfers);

    const struct transfer *cell = cell_of(transfers, request);

    if (cell->request && cell->type == TRANSFER_SEND) {
        fade(transfers, cell->request);
    } else if (cell->request) {
        struct transfer *copy = g_new(struct transfer, 1);

        *copy = *cell;
        if (!transfers->older)
            transfers->older = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
        g_hash_table_replace(transfers->older, &copy->request, copy);
    }
}

static inline void begin(struct transfers *transfers, struct transfer *transfer)
{
    if (!transfer->request)
        return;
    transfer->stage = TRANSFER_BEGUN;
    if (cell_of(transfers, transfer->request)->request)
        vacate(transfers, transfer->request);
    *cell_of(transfers, transfer->request) = *transfer;
}

static bool take_displaced(struct transfers *transfers, guint64 request, struct transfer *transfer)
{
    const struct transfer *kept =
        transfers->older ? g_hash_table_lookup(transfers->older, &request) : NULL;
    guint64 *word = faded_word(transfers, request), bit = (guint64)1 << request % 64;

    if (kept) {
        *transfer = *kept;
        return g_hash_table_remove(transfers->older, &request);
    }
    if (!word || !(*word & bit))
        return false;
    *word &= ~bit;
    *transfer = (struct transfer){
        .type = TRANSFER_SEND, .peer = TAUT_ANY, .tag = TAUT_ANY, .request = request};
    return true;
}

static inline bool complete(struct transfers *transfers, const struct operation *operation,
                            struct transfer *transfer)
{
    struct transfer *cell = cell_of(transfers, operation->request);

    if (G_LIKELY(cell->request == operation->request && cell->request)) {
        *transfer = *cell;
        cell->request = 0;
    } else if (!take_displaced(transfers, operation->request, transfer)) {
        return false;
    }
    transfer->stage = operation->type == OPERATION_CANCELLED ? TRANSFER_CANCELLED : TRANSFER_DONE;
    if (operation->type == OPERATION_COMPLETE_SHORT || operation->type == OPERATION_COMPLETE_WILD)
        transfer->bytes = operation->value;
    if (operation->type == OPERATION_COMPLETE_WILD) {
        transfer->peer = operation->peer;
        transfer->tag = operation->tag;
    }
    return true;
}

/* False if the operation yields no transfer. */
static inline bool follow(struct transfers *transfers, const struct call *call,
                          const struct operation *operation, struct transfer *transfer)
{
    switch (operation->type) {
    case OPERATION_SEND:
    case OPERATION_POST:
        if (G_UNLIKELY(operation->peer == TAUT_NO_PEER))
            return false;
        *transfer = (struct transfer){
            .type = operation->type == OPERATION_SEND ? TRANSFER_SEND : TRANSFER_RECEIVE,
            .peer = operation->peer,
            .tag = operation->tag,
            .communicator = operation->communicator_index,
            .region = call->region,
            .bytes = operation->value,
            .request = operation->request,
        };
        begin(transfers, transfer);
        return true;
    case OPERATION_COMPLETE:
    case OPERATION_COMPLETE_SHORT:
    case OPERATION_COMPLETE_WILD:
    case OPERATION_CANCELLED:
        return complete(transfers, operation, transfer);
    default:
        return false;
    }
}

const struct transfer *transfers_follow(struct transfers *transfers, const struct call *call,
                                        guint *count)
{
    if (G_UNLIKELY(call->operation_count >= transfers->found_room)) {
        transfers->found_room = 2 * call->operation_count + 1;
        transfers->found = g_renew(struct transfer, transfers->found, transfers->found_room);
    }

    struct transfer *next = transfers->found;

    for (guint i = 0; i < call->operation_count; i++)
        next += follow(transfers, call, &call->operations[i], next);
    if (kind_is_collective(call->kind) && call->form == CALL_WHOLE) {
        *next = (struct transfer){
            .type = TRANSFER_COLLECTIVE,
            .peer = call->peer,
            .communicator = call->communicator,
            .region = call->region,
            .bytes = call->bytes,
            .received = (guint64)call->detail,
            .request = call->kind == TAUT_KIND_START_COLLECTIVE ? call->request : 0,
        };
        begin(transfers, next++);
    }
    *count = (guint)(next - transfers->found);
    return transfers->found;
}
