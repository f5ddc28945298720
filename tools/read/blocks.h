/* The blocks of node files, raw or packed. Damage costs only the blocks that it touches. */
#ifndef TAUT_READ_BLOCKS_H
#define TAUT_READ_BLOCKS_H

#include "runtime/record/block.h"
#include "tools/error.h"

/* A loaded payload is followed by this many zeros, so that a decoder may check after reading. */
#define BLOCK_PADDING 128

/* The node files of a results directory, as sorted names under its record/. */
GPtrArray *blocks_list_files(const char *dir, GError **error);

/* Opens a regular file for reading without ever blocking on another kind; -1 on failure. */
int blocks_open_file(const char *path, GError **error);

/* How many to keep open: at most `most`, and half of the descriptors are left for what is written.
 */
guint blocks_files_to_keep(guint most);

enum { BLOCK_WINDOW_BYTES = 4096 };

struct block_scan {
    int fd;
    guint64 next;     /* where to look for the next header */
    guint64 reserved; /* up to here, bytes belong to the previous block */
    int cause;        /* the errno of a read that failed, which ends the scan */
    guint damaged;    /* stretches that were passed over */

    struct taut_block block;
    guint64 offset; /* of the block's header */

    /* The bytes last read. Most blocks are small, and on a network file system reads are dear. */
    guint64 window_start, window_end;
    guint8 window[BLOCK_WINDOW_BYTES];
};

/* Moves to the next intact header; false at the end. */
bool block_scan_next(struct block_scan *scan);

/* Of such a block, only the header can be understood. */
static inline bool block_is_from_later_release(const struct taut_block *block)
{
    return block->version > TAUT_FORMAT_VERSION;
}

/* What the packer leaves of a block that it could not read: a header with no payload. */
static inline bool block_is_stub(const struct taut_block *block)
{
    return block->length == 0;
}

/*
 * Reads the block at `offset` into `payload`, as it was before packing. False if it is damaged.
 * `block` gets its header, with the unpacked length.
 */
bool block_load(int fd, guint64 offset, struct taut_block *block, GByteArray *payload);

/* The same for the block that the scan has just found. */
bool block_scan_load(const struct block_scan *scan, struct taut_block *block, GByteArray *payload);

/* A packed chunk's times are four planes: their first bytes, their second bytes, and so on. */
#define BLOCK_PLANES sizeof(struct taut_times)

#endif
