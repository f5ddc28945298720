/* Communicators: identities that every member derives alike without talking, and their peers. */
#ifndef TAUT_MPI_COMMUNICATORS_H
#define TAUT_MPI_COMMUNICATORS_H

#include "runtime/probes/mpi/backend/library.h"
#include "runtime/probes/mpi/backend/map.h"

struct peer {
    int32_t rank, world_rank;
    struct taut_sum sent, received;
};

struct communicator {
    MPI_Comm handle;
    uint64_t id; /* 0 for a handle that is not a communicator */
    uint64_t parent;
    uint32_t region; /* the call that made it */
    int rank, size;
    int peer_count; /* the remote group's size, for an inter-communicator */
    bool side;      /* see taut_communicator_block */
    bool is_inter;
    bool is_in_use;                       /* by a request, at the latest sweep */
    uint32_t receive_doubts, send_doubts; /* pending wildcards and cancellations */
    struct taut_sum collectives;
    uint64_t derived; /* how many have been made from it */
    MPI_Group peer_group;
    struct map peers;
    struct peer *_Atomic latest_peer;
    struct communicator *next;
};

#define COMMUNICATOR_SLOTS 256

extern __attribute__((
    visibility("hidden"))) struct communicator *_Atomic communicator_cache[COMMUNICATOR_SLOTS];

void communicators_start(void);
void communicators_stop(void);

struct communicator *communicator_look_up(MPI_Comm handle);

TAUT_INLINE struct communicator *_Atomic *communicator_slot(MPI_Comm handle)
{
    return &communicator_cache[handle_hash(HANDLE_BITS(handle)) >> 20];
}

/* Never NULL. */
TAUT_INLINE struct communicator *communicator_of(MPI_Comm handle)
{
    struct communicator *cached =
        atomic_load_explicit(communicator_slot(handle), memory_order_acquire);

    return taut_likely(cached && cached->handle == handle) ? cached : communicator_look_up(handle);
}

/* Whether the program has made or used it in a measured call. */
bool communicator_is_known(MPI_Comm handle);

/*
 * After a call that is collective over the parent, on every member, even one that got no
 * communicator. `like` is the one to ask about groups: the new one, or the parent until that is
 * usable.
 */
void communicator_derive(MPI_Comm parent_handle, MPI_Comm handle, MPI_Comm like, uint32_t region);

/*
 * After a call, begun at `since`, that only the new communicator's members made. False if another
 * thread made one of the same members and tag meanwhile: ranks may then disagree which is which.
 */
bool communicator_adopt(MPI_Comm handle, uint32_t region, uint64_t tag, uint64_t since);

/* Stores its definition, with the name that `named` has, unless that is 0. */
void communicator_define(const struct communicator *communicator, MPI_Comm named);

/* Before MPI_Comm_free, after which the handle may mean another communicator. */
void communicator_forget(const MPI_Comm *handle);

/* NULL if `rank` is not one of its peers. */
struct peer *communicator_find_peer(struct communicator *communicator, int rank);

/* The same; a wildcard receive tends to hear from the same peer again. */
TAUT_INLINE struct peer *communicator_peer(struct communicator *communicator, int rank)
{
    struct peer *latest = atomic_load_explicit(&communicator->latest_peer, memory_order_acquire);

    return latest && latest->rank == rank ? latest : communicator_find_peer(communicator, rank);
}

/* How the record names `rank`, whose `peer` is NULL if it is a wildcard or no rank at all. */
TAUT_INLINE int32_t world_peer(const struct peer *peer, int rank)
{
    return peer ? peer->world_rank : rank == MPI_ANY_SOURCE ? TAUT_ANY : TAUT_NO_PEER;
}

#endif
