/*
 * Writing to record/NODE.raw. All of a node's processes share the file, and take turns by
 * reserving space from a counter in the live directory. Functions return 0, or -1 with errno.
 */
#ifndef TAUT_RECORD_NODE_FILE_H
#define TAUT_RECORD_NODE_FILE_H

#include <limits.h>
#include <stdatomic.h>

#include "runtime/record/block.h"
#include "runtime/record/trouble.h"

#define TAUT_LIVE_NODE_NAME "node"
#define TAUT_LIVE_ENERGY_NAME "energy" /* shared by the node's processes; it holds no results */
#define TAUT_PART_SEPARATOR '+'

/* What one rank's processes have used of its trace budget. */
struct taut_rank_usage {
    _Atomic uint32_t key;
    _Atomic uint32_t tail_slots;
    _Atomic uint64_t head_bytes;
};

struct taut_node_file {
    _Atomic int fd;
    struct taut_node_state *shared;
    enum taut_trouble trouble; /* what a failure was about */
    char path[PATH_MAX];
};

/* Reserved space that may be written again and again. A span of 0 is none. */
struct taut_slot {
    uint64_t offset;
    uint32_t span;
};

/* This node's raw file under `dir`. `part` may be NULL or "". */
int taut_node_file_path(char path[PATH_MAX], const char *dir, const char *part);

int taut_node_file_open(struct taut_node_file *file, const char *dir, const char *live,
                        const char *part);
void taut_node_file_close(struct taut_node_file *file);

/* Opens for a measured process, which begins no new file once the node's has been packed. */
int taut_node_file_join(struct taut_node_file *file, const char *dir, const char *live,
                        const char *part);

/*
 * A step may leave processes behind, which run on while their files are saved, packed and removed.
 * The epilog announces that it begins; what they cannot write from then on is no loss of the
 * step's. The second function also serves after a failed join, and keeps errno.
 */
void taut_node_file_announce_end(struct taut_node_file *file);
bool taut_node_file_has_ended(const struct taut_node_file *file);

/*
 * For a process about to end, whose other threads may still write. The last one to leave removes
 * the counter, so that a node which gets no epilog is left clean; returns whether this one did.
 */
bool taut_node_file_leave(struct taut_node_file *file, const char *live);

struct taut_slot taut_node_file_reserve(struct taut_node_file *file, uint32_t span);

/*
 * Seals and writes a block of at most four parts: into `slot`, which is replaced by a roomier
 * one if the block does not fit, or at the end if `slot` is NULL.
 */
int taut_node_file_write(struct taut_node_file *file, struct taut_slot *slot,
                         struct taut_block block, const struct iovec *payload, int parts);

struct taut_rank_usage *taut_node_file_usage(struct taut_node_file *file, int32_t rank);

#endif
