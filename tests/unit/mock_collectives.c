#include "tests/unit/mock_collectives.h"

#include "runtime/core/leaf.h"
#include "runtime/core/names.h"
#include "tests/unit/fake_clock.h"

/* Above those of the mock probe's messages. */
static uint64_t latest_request = 1000000;

void mock_communicator(uint64_t id, int rank, int ranks)
{
    struct taut_communicator_block block = {id, .rank = rank, .size = ranks};

    taut_process_define(TAUT_BLOCK_COMMUNICATOR, &block, sizeof block, NULL, 0);
}

void mock_world(int rank, int ranks)
{
    mock_communicator(TAUT_COMMUNICATOR_WORLD, rank, ranks);
}

void mock_collective(int64_t start, int64_t end, const char *name, int32_t root,
                     struct mock_request *request)
{
    static struct mock_group world = {.id = TAUT_COMMUNICATOR_WORLD};

    mock_collective_in(&world, start, end, name, root, request);
}

void mock_collective_in(struct mock_group *group, int64_t start, int64_t end, const char *name,
                        int32_t root, struct mock_request *request)
{
    struct taut_thread *thread = taut_thread_claim();
    struct taut_key key = {group->site, group->id,
                           taut_shape(taut_name("mpi-collective", name),
                                      request ? TAUT_KIND_START_COLLECTIVE : TAUT_KIND_COLLECTIVE,
                                      root, 8)};
    struct taut_point *point = taut_point_place(thread, key);

    group->count.direction = TAUT_COLLECTIVES;
    if (!point->key.shape)
        point = taut_point_add(thread, key.site, key.communicator, key.shape, root, &group->count);
    if (request) {
        *request = (struct mock_request){.number = ++latest_request};
        taut_put_request_number(thread, request->number);
    }
    fake_clock_set(start);

    uint64_t entered = taut_clock_ticks();

    fake_clock_set(end);
    taut_leaf_put(thread, point, entered, taut_clock_ticks(), 8, 8);
    group->count.value++;
    taut_thread_release(thread);
}

void mock_named(int64_t start, int64_t end, const char *group, const char *name, const char *file,
                uint64_t written)
{
    struct taut_leaf leaf = {taut_name(group, name), .size = written,
                             .file = file ? taut_name(TAUT_GROUP_FILE, file) : 0};
    struct taut_call call;

    fake_clock_set(start);
    if (!taut_leaf_enter(&call, TAUT_RETURN_SLOT, leaf))
        return;
    fake_clock_set(end);
    taut_leaf_leave(&call, TAUT_RETURN_SLOT, written, 0);
}
