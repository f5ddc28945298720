#include "tools/analyse/meetings.h"

#include <stdlib.h>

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
    guint32 communicator;
    bool is_lost;
    guint64 count;
};

struct attendee {
    struct member *members; /* by communicator */
    guint count;
};

struct meetings {
    struct venue *venues;
    guint venue_count;
    struct attendee *attendees;
    guint attendee_count;
    GPtrArray *spare;
};

static bool is_traced(const struct process *process)
{
    return !process->is_left_out && process->main_thread->event_count;
}

/* Counts each attendee's members; and if it has room for them, fills them in. */
static void enrol(struct meetings *meetings, const struct communicator *communicator)
{
    struct venue *venue = &meetings->venues[communicator->index];

    venue->expected = 0;
    for (guint k = 0; k < communicator->members->len; k++)
        venue->expected += is_traced(communicator->members->pdata[k]);
    for (guint k = 0; venue->expected > 1 && k < communicator->members->len; k++) {
        const struct process *process = communicator->members->pdata[k];

        if (!is_traced(process))
            continue;

        struct attendee *attendee = &meetings->attendees[process->index];

        if (attendee->members)
            attendee->members[attendee->count] =
                (struct member){.communicator = communicator->index};
        attendee->count++;
    }
}

struct meetings *meetings_new(const struct run *run)
{
    struct meetings *meetings = g_new(struct meetings, 1);

    *meetings = (struct meetings){
        g_new0(struct venue, run->communicators->len), run->communicators->len,
        g_new0(struct attendee, run->processes->len), run->processes->len, g_ptr_array_new()};
    for (guint i = 1; i < run->communicators->len; i++)
        enrol(meetings, run->communicators->pdata[i]);
    for (guint i = 0; i < meetings->attendee_count; i++)
        meetings->attendees[i] =
            (struct attendee){g_new(struct member, meetings->attendees[i].count), 0};
    for (guint i = 1; i < run->communicators->len; i++)
        enrol(meetings, run->communicators->pdata[i]);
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
    for (guint i = 0; i < meetings->attendee_count; i++)
        g_free(meetings->attendees[i].members);
    g_free(meetings->attendees);
    g_free(meetings->venues);
    g_free(meetings);
}

static int by_communicator(const void *key, const void *member)
{
    return COMPARE(*(const guint32 *)key, ((const struct member *)member)->communicator);
}

static inline struct member *member_of(struct meetings *meetings, guint process,
                                       guint32 communicator)
{
    const struct attendee *attendee = &meetings->attendees[process];

    return attendee->count ? bsearch(&communicator, attendee->members, attendee->count,
                                     sizeof(struct member), by_communicator)
                           : NULL;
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
    struct member *member = member_of(meetings, arrival->process, communicator);

    if (!member || member->is_lost)
        return NULL;

    struct venue *venue = &meetings->venues[communicator];
    guint64 number = member->count++;

    venue->furthest = MAX(venue->furthest, member->count);
    if (venue->lost || number < venue->first || number > venue->first + venue->count)
        return NULL;
    if (number == venue->first + venue->count)
        open_next(meetings, venue);

    struct meeting *meeting =
        venue->open[(venue->head + number - venue->first) & (venue->room - 1)];

    meeting->holders++;
    /* A tie is broken by line, since the replay may give either first. */
    if (meeting->arrived == 0 || (COMPARE(arrival->time, meeting->latest.time)
                                      ?: COMPARE(arrival->line, meeting->latest.line)) > 0)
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
    const struct attendee *attendee = &meetings->attendees[process->index];

    for (guint i = 0; i < attendee->count; i++) {
        struct member *member = &attendee->members[i];
        struct venue *venue = &meetings->venues[member->communicator];

        venue->lost += !member->is_lost;
        member->is_lost = true;
        while (venue->count)
            drop_first(meetings, venue);
    }
}

void meetings_learn_count(struct meetings *meetings, const struct process *process,
                          guint32 communicator, guint64 count)
{
    struct member *member = member_of(meetings, process->index, communicator);

    if (!member || !member->is_lost)
        return;

    struct venue *venue = &meetings->venues[communicator];

    member->is_lost = false;
    member->count = count;
    venue->furthest = MAX(venue->furthest, count);
    if (--venue->lost == 0)
        venue->first = venue->furthest;
}
