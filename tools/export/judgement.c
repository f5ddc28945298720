#include "tools/export/judgement.h"

#include "runtime/record/varint.h"
#include "tools/spill.h"

/* A line has a list of its scopes that are at least WANTED, and one of those that are LONG. */
enum { LISTS_OF_LINE = LONG };

/*
 * Scopes are numbered as they open. A list is runs of those numbers, in a stream of the spill: for
 * each, the distance from the last and its length.
 */
struct list {
    guint64 first, end; /* of the run in hand */
    guint64 stored_end;
    struct spill_reader reader;
};

struct line {
    guint64 opened;
    struct list lists[LISTS_OF_LINE];
};

struct judgement {
    struct spill *spill;
    guint line_count;
    struct line lines[];
};

static void store_run(struct list *list, struct spill_stream *stream)
{
    if (list->first == list->end)
        return;

    guint8 *out = spill_room(stream, (gsize)2 * TAUT_VARINT_MAX_BYTES);

    out = taut_put_varint(out, list->first - list->stored_end);
    spill_commit(stream, taut_put_varint(out, list->end - list->first));
    list->stored_end = list->end;
}

/* Those around the innermost open scope belong too. Adding them now keeps the list in order. */
static inline void add_open(struct list *list, struct spill_stream *stream, const guint64 *open,
                            guint count)
{
    guint depth = count;

    while (depth > 0 && open[depth - 1] >= list->end)
        depth--;
    for (; depth < count; depth++) {
        if (open[depth] != list->end) {
            store_run(list, stream);
            list->first = open[depth];
        }
        list->end = open[depth] + 1;
    }
}

static void judge_scopes(struct export *export, const struct criteria *criteria,
                         const struct thread *thread, struct spill_stream *streams)
{
    g_autoptr(GArray) open = g_array_new(FALSE, TRUE, sizeof(guint64));
    struct list lists[LISTS_OF_LINE] = {0};
    struct decoder decoder;
    const struct call *call = &decoder.call;
    guint64 opened = 0;

    decoder_init(&decoder, export->run, thread);
    for (guint64 done = 0; !export_gives_up_at(export, done) && decoder_next(&decoder); done++) {
        if (call->type == CALL_OPENS) {
            if (call->depth >= open->len)
                g_array_set_size(open, call->depth + 1u);
            g_array_index(open, guint64, call->depth) = opened++;
        } else if (call->type == CALL_CLOSES) {
            for (guint i = 0; i < judge(criteria, call); i++)
                add_open(&lists[i], &streams[i], &g_array_index(open, guint64, 0),
                         call->depth + 1u);
        }
    }
    decoder_clear(&decoder);
    for (guint i = 0; i < LISTS_OF_LINE; i++)
        store_run(&lists[i], &streams[i]);
}

struct judgement *judgement_new(struct export *export, const struct criteria *criteria)
{
    const GPtrArray *lines = export->run->lines;
    struct judgement *judgement =
        g_malloc0(sizeof *judgement + lines->len * sizeof *judgement->lines);

    judgement->spill = spill_new(export->stage, lines->len * LISTS_OF_LINE);
    judgement->line_count = lines->len;
    for (guint i = 0; i < lines->len; i++) {
        const struct thread *thread = lines->pdata[i];
        struct spill_stream *streams = spill_stream(judgement->spill, i * LISTS_OF_LINE);

        if (thread->has_scopes && !export->has_given_up)
            judge_scopes(export, criteria, thread, streams);
        for (guint k = 0; k < LISTS_OF_LINE; k++)
            spill_reader_init(&judgement->lines[i].lists[k].reader, &streams[k]);
    }
    return judgement;
}

/* It is asked for every number in turn. */
static inline bool is_listed(struct list *list, guint64 scope)
{
    if (scope == list->end && spill_reader_has_more(&list->reader)) {
        list->first = list->end + taut_get_varint(&list->reader.at);
        list->end = list->first + taut_get_varint(&list->reader.at);
    }
    return scope >= list->first && scope < list->end;
}

enum verdict judgement_next(struct judgement *judgement, guint line)
{
    struct list *lists = judgement->lines[line].lists;
    guint64 scope = judgement->lines[line].opened++;

    return (enum verdict)(is_listed(&lists[0], scope) + is_listed(&lists[1], scope));
}

bool judgement_free(struct judgement *judgement, GError **error)
{
    bool is_whole = spill_check(judgement->spill, error);

    for (guint i = 0; i < judgement->line_count; i++)
        for (guint k = 0; k < LISTS_OF_LINE; k++)
            spill_reader_clear(&judgement->lines[i].lists[k].reader);
    spill_free(judgement->spill);
    g_free(judgement);
    return is_whole;
}
