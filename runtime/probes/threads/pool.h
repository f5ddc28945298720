/* Records that threads hand to one another, with no lock and without the program's allocator. */
#ifndef TAUT_PROBES_THREADS_POOL_H
#define TAUT_PROBES_THREADS_POOL_H

#include <stdatomic.h>
#include <stdbool.h>

#define TAUT_POOLED_BYTES 128

/* The first member of a record, which is free again when `users` comes to 0. */
struct taut_pooled {
    _Atomic int users;
    struct taut_pooled *next;
};

struct taut_pool {
    struct taut_pooled *_Atomic first;
};

static inline bool taut_pooled_take(struct taut_pooled *record, int users)
{
    return atomic_load_explicit(&record->users, memory_order_relaxed) == 0 &&
           atomic_compare_exchange_strong(&record->users, &(int){0}, users);
}

/* A free record, with whatever it last held; NULL if there is no memory. */
void *taut_pool_take(struct taut_pool *pool, int users);

#endif
