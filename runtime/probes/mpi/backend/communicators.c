#include "runtime/probes/mpi/backend/communicators.h"

#include <stdlib.h>

#include "runtime/probes/mpi/backend/requests.h"
#include "runtime/record/clock.h"

struct communicator *_Atomic communicator_cache[COMMUNICATOR_SLOTS];

static struct communicator invalid;
static MPI_Group world_group;
static struct map by_handle;

/* By the hash of members and tag: how many such have been adopted, and the ticks of the latest. */
static struct map adoption_counts, adoption_times;

/* Freed ones wait for their pending requests; the memory is reused, as the cache has no lock. */
static struct communicator *freed, *spare;
static uint32_t freed_count;

static uint64_t combine(uint64_t a, uint64_t b)
{
    return taut_hash(&b, sizeof b, a);
}

static int32_t world_rank_in(MPI_Group group, int rank)
{
    int world_rank = MPI_UNDEFINED;

    REAL(Group_translate_ranks)(group, 1, &rank, world_group, &world_rank);
    return world_rank < 0 ? TAUT_NO_PEER : world_rank;
}

/* Of its size and first `members` members. */
static uint64_t group_hash(MPI_Group group, int size, int members)
{
    uint64_t hash = (uint64_t)size;

    for (int rank = 0; rank < size && rank < members; rank++)
        hash = combine(hash, (uint64_t)world_rank_in(group, rank));
    return hash;
}

/* A sum, so that both sides of an inter-communicator get the same. */
static uint64_t members_hash(const struct communicator *communicator, MPI_Comm like, int members)
{
    uint64_t hash = group_hash(communicator->peer_group, communicator->peer_count, members);
    MPI_Group local;

    if (communicator->is_inter) {
        REAL(Comm_group)(like, &local);
        hash += group_hash(local, communicator->size, members);
        REAL(Group_free)(&local);
    }
    return hash;
}

static struct communicator *create(MPI_Comm handle, MPI_Comm like)
{
    struct communicator *made = spare ? spare : malloc(sizeof *made);
    int is_inter = 0;

    if (!made)
        return NULL;
    spare = spare ? spare->next : NULL;
    if (map_put(&by_handle, HANDLE_BITS(handle), made) != 0) {
        made->next = spare;
        spare = made;
        return NULL;
    }
    *made = (struct communicator){.handle = handle, .collectives.direction = TAUT_COLLECTIVES};
    REAL(Comm_test_inter)(like, &is_inter);
    REAL(Comm_rank)(like, &made->rank);
    REAL(Comm_size)(like, &made->size);
    made->is_inter = is_inter;
    (is_inter ? REAL(Comm_remote_size) : REAL(Comm_size))(like, &made->peer_count);
    (is_inter ? REAL(Comm_remote_group) : REAL(Comm_group))(like, &made->peer_group);
    if (is_inter) {
        MPI_Group local;

        REAL(Comm_group)(like, &local);
        made->side = world_rank_in(local, 0) > world_rank_in(made->peer_group, 0);
        REAL(Group_free)(&local);
    }
    return made;
}

void communicator_define(const struct communicator *communicator, MPI_Comm named)
{
    struct taut_communicator_block block = {
        .id = communicator->id,
        .parent = communicator->parent,
        .rank = communicator->rank,
        .size = communicator->size,
        .remote_size = communicator->is_inter ? communicator->peer_count : 0,
        .region = (uint16_t)communicator->region,
        .side = communicator->side,
    };
    char name[MPI_MAX_OBJECT_NAME];
    int length = 0;

    if (named)
        REAL(Comm_get_name)(named, name, &length);
    taut_process_define(TAUT_BLOCK_COMMUNICATOR, &block, sizeof block, name, (size_t)length);
}

/* Only those that MPI itself made have names from the start. */
static void identify(struct communicator *made, uint64_t id, uint64_t parent, uint32_t region)
{
    made->id = id;
    made->parent = parent;
    made->region = region;
    communicator_define(made, region ? 0 : made->handle);
}

/* Sets `previous` to when the last one like it was adopted. */
static struct communicator *adopt(MPI_Comm handle, uint32_t region, uint64_t tag,
                                  uint64_t *previous)
{
    struct communicator *made = create(handle, handle);

    if (!made)
        return &invalid;

    uint64_t kind = combine(members_hash(made, handle, INT_MAX), tag);
    uintptr_t count = (uintptr_t)map_get(&adoption_counts, kind) + 1;

    *previous = (uintptr_t)map_get(&adoption_times, kind);
    map_put(&adoption_counts, kind, (void *)count);
    map_put(&adoption_times, kind, (void *)taut_clock_ticks());
    identify(made, combine(kind, count), 0, region);
    return made;
}

static bool is_valid(MPI_Comm handle)
{
    return library.running && handle && handle != library.handles.no_comm;
}

void communicators_start(void)
{
    struct communicator *world = create(library.handles.world, library.handles.world);

    REAL(Comm_group)(library.handles.world, &world_group);
    if (world)
        identify(world, TAUT_COMMUNICATOR_WORLD, 0, 0);
}

struct communicator *communicator_look_up(MPI_Comm handle)
{
    if (!is_valid(handle))
        return &invalid;
    tables_lock();
    struct communicator *found = map_get(&by_handle, HANDLE_BITS(handle));

    if (!found)
        found = adopt(handle, 0, 0, &(uint64_t){0});
    atomic_store_explicit(communicator_slot(handle), found, memory_order_release);
    tables_unlock();
    return found;
}

bool communicator_is_known(MPI_Comm handle)
{
    tables_lock();
    bool is_known = map_get(&by_handle, HANDLE_BITS(handle));

    tables_unlock();
    return is_known;
}

void communicator_derive(MPI_Comm parent_handle, MPI_Comm handle, MPI_Comm like, uint32_t region)
{
    struct communicator *parent = communicator_of(parent_handle);
    uint64_t birth = combine(parent->id, parent->derived++);

    if (!is_valid(handle))
        return;
    communicator_forget(&handle);
    tables_lock();
    struct communicator *made = create(handle, like);

    /* Those made by one call are disjoint, so their first members tell them apart. */
    if (made)
        identify(made, combine(birth, members_hash(made, like, 1)), parent->id, region);
    tables_unlock();
}

bool communicator_adopt(MPI_Comm handle, uint32_t region, uint64_t tag, uint64_t since)
{
    uint64_t previous = 0;

    if (!is_valid(handle))
        return true;
    communicator_forget(&handle);
    tables_lock();
    adopt(handle, region, tag, &previous);
    tables_unlock();
    return previous < since;
}

static void recycle(void *data)
{
    struct communicator *communicator = data;

    communicator->handle = library.handles.no_comm;
    communicator->id = 0;
    REAL(Group_free)(&communicator->peer_group);
    communicator->latest_peer = NULL;
    map_clear(&communicator->peers, free);
    communicator->next = spare;
    spare = communicator;
}

static void recycle_unused(void)
{
    freed_count = 0;
    for (struct communicator **link = &freed; *link;) {
        struct communicator *communicator = *link;

        if (communicator->is_in_use) {
            communicator->is_in_use = false;
            link = &communicator->next;
            freed_count++;
        } else {
            *link = communicator->next;
            recycle(communicator);
        }
    }
}

/* A sweep reads the whole table of requests, so it waits until it has enough to pay for that. */
static void retire(struct communicator *communicator)
{
    static uint32_t sweep_at;

    if (freed_count >= sweep_at) {
        requests_mark_communicators();
        recycle_unused();
        sweep_at = 2 * freed_count + requests.mask / 64;
    }
    communicator->is_in_use = false;
    communicator->next = freed;
    freed = communicator;
    freed_count++;
}

void communicator_forget(const MPI_Comm *handle)
{
    if (!handle || !is_valid(*handle))
        return;
    tables_lock();
    struct communicator *communicator = map_get(&by_handle, HANDLE_BITS(*handle));

    if (communicator) {
        map_put(&by_handle, HANDLE_BITS(*handle), NULL);
        *communicator_slot(*handle) = NULL;
        retire(communicator);
    }
    tables_unlock();
}

/* MPI can be asked to report handles that are left at MPI_Finalize; none of them may be ours. */
void communicators_stop(void)
{
    for (int i = 0; i < COMMUNICATOR_SLOTS; i++)
        communicator_cache[i] = NULL;
    map_clear(&by_handle, recycle);
    recycle_unused();
    REAL(Group_free)(&world_group);
}

static struct peer *add_peer(struct communicator *communicator, int rank)
{
    struct peer *peer = malloc(sizeof *peer);

    if (!peer || map_put(&communicator->peers, (uint64_t)rank, peer) != 0) {
        free(peer);
        return NULL;
    }
    *peer = (struct peer){
        .rank = rank,
        .world_rank = communicator->id == TAUT_COMMUNICATOR_WORLD
                          ? rank
                          : world_rank_in(communicator->peer_group, rank),
        .sent = {.direction = TAUT_SENT, .doubts = &communicator->send_doubts},
        .received = {.direction = TAUT_RECEIVED, .doubts = &communicator->receive_doubts},
    };
    return peer;
}

struct peer *communicator_find_peer(struct communicator *communicator, int rank)
{
    if (rank < 0 || rank >= communicator->peer_count)
        return NULL;
    tables_lock();
    struct peer *peer = map_get(&communicator->peers, (uint64_t)rank);

    if (!peer)
        peer = add_peer(communicator, rank);
    atomic_store_explicit(&communicator->latest_peer, peer, memory_order_release);
    tables_unlock();
    return peer;
}
