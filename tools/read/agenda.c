#include "tools/read/agenda.h"

enum { LAST = AGENDA_NOTICE - 1 };

static inline void put_in_tree(struct agenda *agenda, guint leaf, struct turn turn)
{
    agenda->leaves[turn.line] = leaf;
    agenda_set_leaf(agenda->tree, leaf, turn);
}

void agenda_init(struct agenda *agenda, guint line_count)
{
    gsize leaf_count = (gsize)1 << g_bit_storage(MAX(line_count, 2) - 1);

    *agenda = (struct agenda){.tree = g_new(struct turn, 2 * leaf_count), .leaf_count = leaf_count};
    for (gsize i = 0; i < 2 * leaf_count; i++)
        agenda->tree[i] = (struct turn){.time = AGENDA_NEVER};
    if (line_count <= AGENDA_FEW_LINES)
        return;
    agenda->leaves = g_new0(guint, line_count);
    for (guint i = 0; i < AGENDA_NOTICE; i++)
        agenda->queue[i] = (struct turn){AGENDA_NEVER, i};
    for (guint i = AGENDA_NOTICE; i < line_count; i++)
        agenda->leaves[i] = (guint)leaf_count + i;
}

void agenda_clear(struct agenda *agenda)
{
    g_free(agenda->tree);
    g_free(agenda->leaves);
}

/* Fills the queue's last place, which must be free, and sorts the turn before its equals. */
static void put_in_queue(struct agenda *agenda, struct turn turn)
{
    guint place = LAST;

    for (; place > 0 && agenda_queued(agenda, place - 1)->time >= turn.time; place--)
        *agenda_queued(agenda, place) = *agenda_queued(agenda, place - 1);
    *agenda_queued(agenda, place) = turn;
    agenda->leaves[turn.line] = 0;
}

/* Brings a line to the front, for the moment out of order. False if it is to stay in the tree. */
static bool bring_to_front(struct agenda *agenda, struct turn turn)
{
    guint leaf = agenda->leaves[turn.line], place = 0;
    struct turn last = *agenda_queued(agenda, LAST);

    if (leaf && turn.time >= last.time)
        return false;
    if (leaf) {
        put_in_tree(agenda, leaf, last);
        agenda->front--;
        return true;
    }
    while (agenda_queued(agenda, place)->line != turn.line)
        place++;
    for (; place > 0; place--)
        *agenda_queued(agenda, place) = *agenda_queued(agenda, place - 1);
    return true;
}

void agenda_requeue(struct agenda *agenda, struct turn turn)
{
    if (G_UNLIKELY(agenda_queued(agenda, 0)->line != turn.line) && !bring_to_front(agenda, turn)) {
        put_in_tree(agenda, agenda->leaves[turn.line], turn);
        return;
    }

    struct turn next = agenda->tree[1];

    agenda->front++;
    if (turn.time <= next.time) {
        put_in_queue(agenda, turn);
        return;
    }
    put_in_tree(agenda, agenda->leaves[next.line], turn);
    agenda->leaves[next.line] = 0;
    *agenda_queued(agenda, LAST) = next;
    agenda->noticed[agenda->notice_count++ % AGENDA_NOTICE] = (guint)next.line;
}
