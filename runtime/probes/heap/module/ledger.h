/* Counts what is allocated and freed under the site that allocated it. All keep errno. */
#ifndef TAUT_PROBES_HEAP_LEDGER_H
#define TAUT_PROBES_HEAP_LEDGER_H

#include <stddef.h>

#include "runtime/probes/heap/module/blocks.h"
#include "runtime/probes/runtimes.h"

/* Once, when the allocator's calls are known to pass through this library. */
void ledger_start(void);

/* After `address` was allocated. Returns whether it is the program's, and so was counted. */
bool ledger_allocated(const void *address, size_t size, struct taut_origin origin);

/* Before `address` is given back, since another thread may then get it at once. */
struct block ledger_take(const void *address);

/* What became of a block that was taken: it was freed, it is as it was, or it has moved. */
void ledger_freed(struct block block);
void ledger_restore(struct block block);
void ledger_moved(struct block block, const void *address, size_t size, struct taut_origin origin);

#endif
