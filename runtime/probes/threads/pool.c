#include "runtime/probes/threads/pool.h"

#include "runtime/core/guest.h"
#include "runtime/record/mapping.h"

enum { BATCH = 32 };

static struct taut_pooled *nth(char *batch, int index)
{
    return (struct taut_pooled *)(batch + index * TAUT_POOLED_BYTES);
}

void *taut_pool_take(struct taut_pool *pool, int users)
{
    for (struct taut_pooled *record = pool->first; record; record = record->next)
        if (taut_pooled_take(record, users))
            return record;

    TAUT_AS_GUEST;
    char *batch = taut_map_memory(BATCH * TAUT_POOLED_BYTES);

    if (!batch)
        return NULL;
    for (int i = 1; i < BATCH; i++)
        nth(batch, i - 1)->next = nth(batch, i);
    nth(batch, 0)->users = users;
    while (!atomic_compare_exchange_weak(&pool->first, &nth(batch, BATCH - 1)->next, nth(batch, 0)))
        continue;
    return batch;
}
