#include "tools/analyse/meetings.h"

#include "tools/pair_keys.h"

/* How far one member may be ahead of another. */
enum { MAX_AHEAD = 1 << 18 };

struct venue {
    guint expected, lost;  /* traced members; and of them, those whose count is not known */
    guint64 first;         /* the number of the first in `open` */
    guint64 furthest;      /* the greatest count of any member */
    struct meeting **open; /* a ring */
    guint head, count, room;
};

struct member {
    struct venue *venue;
    guint64 count;
    bool is_lost;
    struct member *next; /* of the same process */
};

struct attendee {
    struct member *first;
    struct member *recent;
};

struct meetings {
    struct venue *venues;
    guint venue_count;
    struct attendee *attendees;
    GHashTable *members; /* by communicator and process */
    GPtrArray *spare;
};

static bool is_traced(const struct process *process)
{
    return !process->is_left_out && process->main_thread->event_count;
}

struct meetings *meetings_new(const struct run *run)
{
    struct meetings *meetings = g_new(struct meetings, 1);

    *meetings =
        (struct meetings){g_new0(struct venue, run->communicators->len), run->communicators->len,
                          g_new0(struct attendee, run->processes->len),
                          g_hash_table_new_full(pair_hash, NULL, NULL, g_free), g_ptr_array_new()};
    for (guint i = 1; i < run->communicators->len; i++) {
        const struct communicator *communicator = run->communicators->pdata[i];

        for (guint k = 0; k < communicator->members->len; k++)
            meetings->venues[i].expected += is_traced(communicator->members->pdata[k]);
        for (guint k = 0; meetings->venues[i].expected > 1 && k < communicator->members->len; k++) {
            const struct process *process = communicator->members->pdata[k];

            if (!is_traced(process))
                continue;

            struct member *member = g_new(struct member, 1);

            *member = (struct member){&meetings->venues[i],
                                      .next = meetings->attendees[process->index].first};
            meetings->attendees[process->index].first = member;
            g_hash_table_insert(meetings->members, pair_key(i, process->index), member);
        }
    }
    return meetings;
}

static void recycle(struct meetings *meetings, struct meeting *meeting)
{
    if (meeting->holders || meeting->is_listed)
        return;
    g_clear_pointer(&meeting->early_leavers, g_array_unref);
    g_ptr_array_add(meetings->spare, meeting);
}

static void drop_first(struct meetings *meetings, struct venue *venue)
{
    struct meeting *meeting = venue->open[venue->head];

    venue->head = (venue->head + 1) & (venue->room - 1);
    venue->count--;
    venue->first++;
    meeting->is_listed = false;
    recycle(meetings, meeting);
}

void meetings_free(struct meetings *meetings)
{
    for (guint i = 0; i < meetings->venue_count; i++) {
        while (meetings->venues[i].count)
            drop_first(meetings, &meetings->venues[i]);
        g_free(meetings->venues[i].open);
    }
    g_ptr_array_set_free_func(meetings->spare, g_free);
    g_ptr_array_unref(meetings->spare);
    g_hash_table_unref(meetings->members);
    g_free(meetings->attendees);
    g_free(meetings->venues);
    g_free(meetings);
}

static inline struct member *member_of(struct meetings *meetings, const struct process *process,
                                       guint32 communicator)
{
    struct attendee *attendee = &meetings->attendees[process->index];

    if (!attendee->recent || attendee->recent->venue != &meetings->venues[communicator])
        attendee->recent =
            g_hash_table_lookup(meetings->members, pair_key(communicator, process->index));
    return attendee->recent;
}

static void grow(struct venue *venue)
{
    guint room = MAX(2 * venue->room, 2);
    struct meeting **open = g_new(struct meeting *, room);

    for (guint i = 0; i < venue->count; i++)
        open[i] = venue->open[(venue->head + i) & (venue->room - 1)];
    g_free(venue->open);
    venue->open = open;
    venue->room = room;
    venue->head = 0;
}

static void open_next(struct meetings *meetings, struct venue *venue)
{
    GPtrArray *spare = meetings->spare;
    struct meeting *meeting = spare->len ? spare->pdata[--spare->len] : g_new(struct meeting, 1);

    if (venue->count == MAX_AHEAD)
        drop_first(meetings, venue);
    if (venue->count == venue->room)
        grow(venue);
    *meeting = (struct meeting){.expected = venue->expected, .is_listed = true};
    venue->open[(venue->head + venue->count++) & (venue->room - 1)] = meeting;
}

struct meeting *meetings_arrive(struct meetings *meetings, guint32 communicator,
                                const struct arrival *arrival, bool is_root)
{
    struct member *member = member_of(meetings, arrival->thread->process, communicator);

    if (!member || member->is_lost)
        return NULL;

    struct venue *venue = member->venue;
    guint64 number = member->count++;

    venue->furthest = MAX(venue->furthest, member->count);
    if (venue->lost || number < venue->first || number > venue->first + venue->count)
        return NULL;
    if (number == venue->first + venue->count)
        open_next(meetings, venue);

    struct meeting *meeting =
        venue->open[(venue->head + number - venue->first) & (venue->room - 1)];

    meeting->holders++;
    meeting->latest = *arrival;
    meeting->latest_ideal = MAX(meeting->latest_ideal, arrival->ideal);
    if (is_root)
        meeting->root = *arrival;
    if (++meeting->arrived == meeting->expected)
        drop_first(meetings, venue);
    return meeting;
}

void meetings_leave(struct meetings *meetings, struct meeting *meeting)
{
    meeting->holders--;
    recycle(meetings, meeting);
}

void meetings_lose_count(struct meetings *meetings, const struct process *process)
{
    for (struct member *member = meetings->attendees[process->index].first; member;
         member = member->next) {
        member->venue->lost += !member->is_lost;
        member->is_lost = true;
        while (member->venue->count)
            drop_first(meetings, member->venue);
    }
}

void meetings_learn_count(struct meetings *meetings, const struct process *process,
                          guint32 communicator, guint64 count)
{
    struct member *member = member_of(meetings, process, communicator);

    if (!member || !member->is_lost)
        return;

    struct venue *venue = member->venue;

    member->is_lost = false;
    member->count = count;
    venue->furthest = MAX(venue->furthest, count);
    if (--venue->lost == 0)
        venue->first = venue->furthest;
}
