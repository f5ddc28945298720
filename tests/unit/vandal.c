#include "tests/unit/vandal.h"

#include <fcntl.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tests/unit/recording.h"

char *file_of(int rank)
{
    g_autofree char *raw = g_strdup_printf(RESULTS "/record/node%d" TAUT_RAW_SUFFIX, rank);

    return access(raw, F_OK) == 0
               ? g_steal_pointer(&raw)
               : g_strdup_printf(RESULTS "/record/node%d" TAUT_PACKED_SUFFIX, rank);
}

static int open_file(int rank)
{
    g_autofree char *path = file_of(rank);
    int fd = open(path, O_RDWR);

    assert_true(fd >= 0);
    return fd;
}

GArray *blocks_of(int rank, enum taut_block_type type)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(struct block_scan));
    struct block_scan scan = {.fd = open_file(rank)};

    while (block_scan_next(&scan))
        if (scan.block.type == type)
            g_array_append_val(found, scan);
    close(scan.fd);
    return found;
}

static void overwrite(int fd, guint64 offset, const void *bytes, gsize size)
{
    assert_int_equal(pwrite(fd, bytes, size, (off_t)offset), size);
    close(fd);
}

void flip_byte(int rank, guint64 offset)
{
    int fd = open_file(rank);
    guint8 byte = 0;

    assert_int_equal(pread(fd, &byte, 1, (off_t)offset), 1);
    overwrite(fd, offset, &(guint8){byte ^ 0x5a}, 1);
}

void erase_block(int rank, const struct block_scan *found)
{
    void *zeros = g_malloc0(found->block.span);

    overwrite(open_file(rank), found->offset, zeros, found->block.span);
    g_free(zeros);
}

void postdate_block(int rank, const struct block_scan *found)
{
    struct taut_block block = found->block;

    block.version++;
    block.header_sum = (guint32)XXH3_64bits(&block, offsetof(struct taut_block, header_sum));
    overwrite(open_file(rank), found->offset, &block, sizeof block);
}
