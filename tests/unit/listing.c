#include "tests/unit/listing.h"

#include <string.h>

#include "tests/unit/recording.h"

struct track {
    gint64 time;
    guint depth;
};

struct lister {
    struct sink sink;
    struct listing *listing;
    struct track *tracks;
    gint64 latest;
    guint64 latest_id;
};

static void pass(struct lister *lister, const struct thread *thread, const struct call *call,
                 bool enters)
{
    gint64 time = enters ? call->start : call->end;
    struct track *track = &lister->tracks[thread->index];

    assert_int_equal(call->depth, enters ? track->depth : track->depth - 1);
    assert_true(time >= track->time);
    *track = (struct track){time, call->depth + enters};
    lister->listing->late += time < lister->latest;
    lister->latest = MAX(lister->latest, time);
}

static void enter(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *sent, guint count)
{
    struct lister *lister = (struct lister *)sink;

    pass(lister, thread, call, true);
    for (guint i = 0; i < count; i++) {
        assert_true(sent[i]->id > lister->latest_id);
        assert_int_equal(sent[i]->sent_at, call->start);
        lister->latest_id = *message_note(sent[i], sink) = sent[i]->id;
    }
}

static void leave(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *received, guint count)
{
    struct lister *lister = (struct lister *)sink;

    pass(lister, thread, call, false);
    for (guint i = 0; i < count; i++) {
        struct message *message = received[i];
        struct arrow arrow = {message->sender->process->rank,
                              thread->process->rank,
                              message->sent_at,
                              call->end,
                              message->tag,
                              message->bytes};

        assert_true(arrow.sent_at < arrow.received_at);
        assert_int_equal(*message_note(message, sink), message->id);
        *message_note(message, sink) = 0;
        g_array_append_val(lister->listing->arrows, arrow);
    }
}

static struct listing *list(struct run *run, bool is_hasty)
{
    struct listing *listing = g_new0(struct listing, 1);
    g_autofree struct track *tracks = g_new0(struct track, run->lines->len);
    struct lister lister = {.sink = {enter, leave, NULL, is_hasty ? sink_allows_any : NULL, 0},
                            .listing = listing,
                            .tracks = tracks};
    struct replay replay = {
        .sinks = (struct sink *[]){&lister.sink}, .sink_count = 1, .is_hasty = is_hasty};
    g_autoptr(GError) error = NULL;

    listing->arrows = g_array_new(FALSE, FALSE, sizeof(struct arrow));
    replay_run(run, &replay, &error);
    assert_no_error(error);
    for (guint i = 0; i < run->lines->len; i++)
        assert_int_equal(tracks[i].depth, 0);
    listing->totals = replay.totals;
    assert_int_equal(listing->arrows->len, replay.totals.paired);
    return listing;
}

struct listing *listing_of(struct run *run)
{
    return list(run, false);
}

struct listing *listing_in_bursts(struct run *run)
{
    return list(run, true);
}

void listing_free(struct listing *listing)
{
    g_array_unref(listing->arrows);
    g_free(listing);
}

struct row total_of(const struct run *run, const struct thread *thread, const char *name)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    struct row total = {0};

    rows_read(run, thread, rows);
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);

        if (strcmp(run_region(run, row->region)->name, name) != 0)
            continue;
        total.calls += row->calls;
        total.untimed += row->untimed;
        total.inclusive += row->is_recursive ? 0 : row->inclusive;
        total.exclusive += row->exclusive;
        total.sent += row->sent;
        total.received += row->received;
    }
    return total;
}
