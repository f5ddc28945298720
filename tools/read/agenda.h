/* When each of many lines moves next, and so whose turn it is. Every line is always on it. */
#ifndef TAUT_READ_AGENDA_H
#define TAUT_READ_AGENDA_H

#include <glib.h>
#include <stdbool.h>

#define AGENDA_NEVER G_MAXINT64

enum {
    AGENDA_NOTICE = 32,
    AGENDA_FEW_LINES = 128, /* the state of so many stays in the cache, and needs no notice */
};

struct turn {
    gint64 time;
    gsize line;
};

/*
 * Where lines are many, the earliest AGENDA_NOTICE turns wait in a sorted queue, which gives notice
 * of them. The others are in a tournament, where each node has the earlier of its two children.
 */
struct agenda {
    struct turn *tree;
    gsize leaf_count;
    guint *leaves; /* by line: its node in the tree, or 0 in the queue; NULL if there is no queue */
    guint front;
    struct turn queue[AGENDA_NOTICE];
    guint noticed[AGENDA_NOTICE], notice_count; /* the lines that came from the tree, as a ring */
};

/* At first, no line ever moves. */
void agenda_init(struct agenda *agenda, guint line_count);
void agenda_clear(struct agenda *agenda);

static inline struct turn *agenda_queued(struct agenda *agenda, guint place)
{
    return &agenda->queue[(agenda->front + place) % AGENDA_NOTICE];
}

static inline struct turn agenda_first(struct agenda *agenda)
{
    return agenda->leaves ? *agenda_queued(agenda, 0) : agenda->tree[1];
}

/* The line that was given notice of `age` notices ago. It moves in AGENDA_NOTICE - age, or later.
 */
static inline guint agenda_noticed(const struct agenda *agenda, guint age)
{
    return agenda->noticed[(agenda->notice_count - 1 - age) % AGENDA_NOTICE];
}

/* Free of branches, which could not be predicted. */
static inline void agenda_set_leaf(struct turn *tree, gsize at, struct turn turn)
{
    for (; at > 1; at /= 2) {
        struct turn rival = tree[at ^ 1];
        gsize lost = -(gsize)(rival.time < turn.time);

        tree[at] = turn;
        turn.time = MIN(turn.time, rival.time);
        turn.line ^= (turn.line ^ rival.line) & lost;
    }
    tree[1] = turn;
}

/* The half of agenda_set for many lines. */
void agenda_requeue(struct agenda *agenda, struct turn turn);

/* The line whose turn it is keeps it, if no other is earlier. */
static inline void agenda_set(struct agenda *agenda, gsize line, gint64 time)
{
    if (agenda->leaves)
        agenda_requeue(agenda, (struct turn){time, line});
    else
        agenda_set_leaf(agenda->tree, agenda->leaf_count + line, (struct turn){time, line});
}

#endif
