#include "tools/export/otf2/layout.h"

#include <stdlib.h>

#include "tools/export/labels.h"

static void number_locations(struct layout *layout)
{
    const GPtrArray *lines = layout->run->lines;
    g_autofree guint32 *numbers = export_number_lines(layout->run);

    layout->locations = g_new(OTF2_LocationRef, lines->len);
    for (guint i = 0; i < lines->len; i++)
        layout->locations[i] =
            (guint64)numbers[i] << 32 | ((const struct thread *)lines->pdata[i])->process->rank;
}

static int by_world(gconstpointer a, gconstpointer b)
{
    const struct process *one = *(struct process *const *)a, *other = *(struct process *const *)b;

    return COMPARE(other->uses_mpi, one->uses_mpi) ?: COMPARE(one->world, other->world)
                                                   ?: COMPARE(one->index, other->index);
}

static int by_side_and_rank(const void *a, const void *b)
{
    const struct seat *one = a, *other = b;

    return COMPARE(one->side, other->side) ?: COMPARE(one->rank, other->rank)
                                           ?: COMPARE(one->place, other->place);
}

static int by_world_rank(const void *a, const void *b)
{
    return COMPARE(((const struct seat *)a)->world_rank, ((const struct seat *)b)->world_rank);
}

/* `places` is by process. */
static void seat_members(struct layout *layout, const struct communicator *communicator,
                         const guint32 *places)
{
    struct seating *seating = &layout->seatings[communicator->index];

    seating->seats = g_new(struct seat, communicator->members->len + 1);
    for (guint i = 0; i < communicator->members->len; i++) {
        const struct process *member = communicator->members->pdata[i];

        if (!member->is_left_out && member->uses_mpi)
            seating->seats[seating->count++] = (struct seat){
                .world_rank = member->rank,
                .place = places[member->index],
                .rank = (guint32)g_array_index(communicator->member_ranks, gint32, i),
                .side = communicator->is_inter && communicator->member_sides->data[i],
            };
    }
    qsort(seating->seats, seating->count, sizeof(struct seat), by_side_and_rank);

    /* With one group absent, the other is shown as an ordinary communicator. */
    bool has_first_group = seating->count && seating->seats[0].side == 0;

    for (guint i = 0; i < seating->count; i++) {
        struct seat *seat = &seating->seats[i];

        seat->side &= has_first_group;
        layout->is_renumbered |= seat->rank != seating->sizes[seat->side];
        seat->rank = seating->sizes[seat->side]++;
    }
    qsort(seating->seats, seating->count, sizeof(struct seat), by_world_rank);
}

void layout_init(struct layout *layout, const struct run *run)
{
    guint32 *places = g_new(guint32, run->processes->len);
    OTF2_CommRef next_id = 0;

    *layout = (struct layout){
        .run = run,
        .seatings = g_new0(struct seating, run->communicators->len),
        .processes = g_ptr_array_new(),
    };
    number_locations(layout);
    for (guint i = 0; i < run->processes->len; i++)
        g_ptr_array_add(layout->processes, run->processes->pdata[i]);
    g_ptr_array_sort(layout->processes, by_world);
    for (guint i = 0; i < run->processes->len; i++) {
        const struct process *process = layout->processes->pdata[i];

        places[process->index] = i;
        layout->mpi_count += process->uses_mpi;
    }
    for (guint i = 0; i < run->communicators->len; i++) {
        seat_members(layout, run->communicators->pdata[i], places);
        layout->seatings[i].id = layout->seatings[i].count ? next_id++ : LAYOUT_ABSENT;
    }
    g_free(places);
}

void layout_clear(struct layout *layout)
{
    for (guint i = 0; i < layout->run->communicators->len; i++)
        g_free(layout->seatings[i].seats);
    g_free(layout->seatings);
    g_ptr_array_unref(layout->processes);
    g_free(layout->locations);
}

guint32 seating_search(const struct seating *seating, gint32 world_rank)
{
    const struct seat *found =
        bsearch(&(struct seat){.world_rank = (guint32)world_rank}, seating->seats, seating->count,
                sizeof *found, by_world_rank);

    return found ? found->rank : LAYOUT_ABSENT;
}
