/*
 * The ranks run one after another, so each works out when the others would have sent: every time
 * is a function of the rank and the step. One rank in 16 has more to compute. There are samples and
 * readings of memory, as under the default template.
 */
#include "tests/bench/programs/mock_stencil.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/core/names.h"
#include "runtime/core/value.h"
#include "runtime/probes/sampling/lane.h"
#include "tests/unit/fake_clock.h"
#include "tests/unit/mock_collectives.h"

enum {
    MOST_PEERS = 26,
    CENTRE = 13, /* of the 27 cells around a rank */
    SLOW_EVERY = 16,
    FACE_BYTES = 32768, /* and a 64th of that for an edge, and again for a corner */
    FIRST_ROW = 1000,   /* the communicator */

    WORK_NS = 700 * 1000,
    MORE_WORK_NS = 150 * 1000,
    NOISE_NS = 50 * 1000,
    START_NS = 500, /* at most, of MPI_Irecv and MPI_Isend with the gap after it */
    LATENCY_NS = 2000,
    ROW_REDUCED_NS = 960 * 1000, /* into the step; after anyone's MPI_Waitall */
    ALL_REDUCED_NS = 990 * 1000,
    STEPS_IN_SAMPLE = 10,
    STEPS_IN_READING = 100,
};

struct peer {
    int rank, cell;
    uint64_t bytes;
};

struct rank {
    int number, peer_count;
    struct peer peers[MOST_PEERS];
    struct mock_group row, world;
    struct sample_lane samples;
    struct taut_thread *readings;
};

static int64_t noise(int rank, int64_t step, int call, int64_t most)
{
    uint64_t mixed = ((uint64_t)step << 32 ^ (uint64_t)rank << 8 ^ (uint64_t)call) + 1;

    mixed = (mixed ^ mixed >> 29) * 0x9e3779b97f4a7c15u;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93u;
    return (int64_t)((mixed >> 32) * (uint64_t)most >> 32);
}

static int64_t work_end(int rank, int64_t step)
{
    return step * STENCIL_STEP_NS + WORK_NS + (rank % SLOW_EVERY ? 0 : MORE_WORK_NS) +
           noise(rank, step, 0, NOISE_NS);
}

/* The greatest divisor of `number` up to that root of it. */
static int side_of(int number, int root)
{
    int side = (int)(pow(number, 1.0 / root) + 1e-6);

    while (number % side)
        side--;
    return side;
}

static void join(struct rank *rank, const struct stencil *stencil)
{
    int depth = side_of(stencil->ranks, 3), height = side_of(stencil->ranks / depth, 2);
    int width = stencil->ranks / depth / height;
    int x = rank->number % width, y = rank->number / width % height;
    int z = rank->number / width / height;
    int reach = stencil->peers == 6 ? 1 : stencil->peers == 18 ? 2 : 3;

    for (int cell = 0; cell <= 2 * CENTRE; cell++) {
        int dx = cell % 3 - 1, dy = cell / 3 % 3 - 1, dz = cell / 9 - 1;
        int distance = abs(dx) + abs(dy) + abs(dz);
        int plane = (z + dz + depth) % depth, row = plane * height + (y + dy + height) % height;

        if (distance > 0 && distance <= reach)
            rank->peers[rank->peer_count++] = (struct peer){row * width + (x + dx + width) % width,
                                                            cell, FACE_BYTES >> 6 * (distance - 1)};
    }
    rank->row = (struct mock_group){FIRST_ROW + rank->number / width, .site = (uintptr_t)join + 1};
    rank->world = (struct mock_group){TAUT_COMMUNICATOR_WORLD, .site = (uintptr_t)join + 2};
    mock_world(rank->number, stencil->ranks);
    mock_communicator(rank->row.id, x, width);
}

/* Returns when it ends. */
static int64_t exchange(const struct rank *rank, int64_t step)
{
    struct mock_request requests[2 * MOST_PEERS];
    int count = 2 * rank->peer_count;
    int64_t time = work_end(rank->number, step), latest = time;

    for (int i = 0; i < count; i++, time += START_NS) {
        bool sends = i >= rank->peer_count;
        const struct peer *peer = &rank->peers[i % rank->peer_count];

        requests[i] = (struct mock_request){
            {time, time + 40 + noise(rank->number, step, i + 1, START_NS - 40),
             sends ? MOCK_ISEND : MOCK_IRECV, (uintptr_t)exchange + 1 + sends,
             TAUT_COMMUNICATOR_WORLD, peer->rank, peer->bytes,
             sends ? peer->cell : 2 * CENTRE - peer->cell},
            .bytes = peer->bytes};
        mock_start(&requests[i]);
        if (sends)
            latest = MAX(latest, work_end(peer->rank, step));
    }

    const struct mock_call wait = {time, latest + (int64_t)count * START_NS + LATENCY_NS,
                                   MOCK_WAITALL, (uintptr_t)exchange + 3, .peer = TAUT_NO_PEER};

    mock_enter(&wait);
    for (int i = 0; i < count; i++)
        mock_complete(&requests[i]);
    mock_leave(&wait);
    return wait.end;
}

static uint64_t ticks_at(int64_t time)
{
    fake_clock_set(time);
    return taut_clock_ticks();
}

/* It falls in one of a few functions of this program. */
static void sample(struct rank *rank, int64_t step)
{
    const uintptr_t places[] = {(uintptr_t)stencil_record_rank, (uintptr_t)mock_enter,
                                (uintptr_t)mock_leave, (uintptr_t)mock_complete};
    int64_t start = step * STENCIL_STEP_NS, chosen = noise(rank->number, step, 0, 64);

    sample_lane_put(&rank->samples, &(struct sample){places[chosen % 4] + (uintptr_t)chosen / 4,
                                                     .start_ticks = ticks_at(start),
                                                     .end_ticks = ticks_at(start + WORK_NS),
                                                     .ns = STEPS_IN_SAMPLE * (uint64_t)WORK_NS});
}

static void read_memory(struct rank *rank, int64_t step)
{
    static const char name[] = "resident memory";

    taut_value_put(rank->readings, taut_name_at(TAUT_GROUP_VALUE, name, strlen(name), "bytes", 0),
                   1e9 + (double)step, ticks_at(step * STENCIL_STEP_NS));
}

void stencil_record_rank(const struct stencil *stencil, int number)
{
    static struct rank rank;

    mock_init(number, stencil->ranks, true);
    rank = (struct rank){number, .samples.owner = &taut_thread,
                         .readings = taut_lane_open(TAUT_LANE_READINGS, &taut_thread, NULL)};
    join(&rank, stencil);
    for (int64_t step = 0; step < stencil->steps; step++) {
        int64_t start = step * STENCIL_STEP_NS, late = noise(number, step, 255, LATENCY_NS);

        if (step % STEPS_IN_READING == 0)
            read_memory(&rank, step);
        if (step % STEPS_IN_SAMPLE == 0)
            sample(&rank, step);
        mock_collective_in(&rank.row, exchange(&rank, step) + START_NS,
                           start + ROW_REDUCED_NS + late, "MPI_Allreduce", TAUT_NO_PEER, NULL);
        mock_collective_in(&rank.world, start + ROW_REDUCED_NS + late + START_NS,
                           start + ALL_REDUCED_NS + late, "MPI_Allreduce", TAUT_NO_PEER, NULL);
    }
    mock_finalize(stencil->steps * STENCIL_STEP_NS);
    sample_lane_close(&rank.samples);
    taut_lane_close(rank.readings);
}
