#include "tools/pack/packer.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include "tools/output.h"
#include "tools/read/blocks.h"

enum { LEVEL = 1 };

struct packer {
    struct output output;
    ZSTD_CCtx *context;
    GByteArray *payload;
};

static void split_planes(guint8 *restrict planes, const guint8 *restrict times, gsize count)
{
    for (gsize i = 0; i < count; i++)
        for (gsize plane = 0; plane < BLOCK_PLANES; plane++)
            planes[plane * count + i] = times[BLOCK_PLANES * i + plane];
}

static bool compress(struct packer *packer, ZSTD_outBuffer *out, const guint8 *bytes, gsize size,
                     bool is_last)
{
    ZSTD_inBuffer in = {bytes, size, 0};

    return ZSTD_compressStream2(packer->context, out, &in, is_last ? ZSTD_e_end : ZSTD_e_flush) ==
           0;
}

/* The tokens and each plane have statistics of their own, so each gets its own zstd block. */
static bool compress_payload(struct packer *packer, const struct taut_block *block,
                             ZSTD_outBuffer *out)
{
    gsize count = block->type == TAUT_BLOCK_EVENTS ? block->count : 0;
    gsize front = block->length - count * BLOCK_PLANES;
    guint8 planes[TAUT_CHUNK_BYTES];

    ZSTD_CCtx_reset(packer->context, ZSTD_reset_session_only);
    ZSTD_CCtx_setPledgedSrcSize(packer->context, block->length);
    split_planes(planes, packer->payload->data + front, count);

    bool compressed = compress(packer, out, packer->payload->data, front, count == 0);

    for (gsize plane = 0; compressed && count && plane < BLOCK_PLANES; plane++)
        compressed =
            compress(packer, out, planes + plane * count, count, plane + 1 == BLOCK_PLANES);
    return compressed;
}

static void pack_block(struct packer *packer, struct taut_block block)
{
    guint8 *start = output_room(&packer->output, taut_block_span(block.length));
    ZSTD_outBuffer out = {start + sizeof block, block.length, 0};

    if (compress_payload(packer, &block, &out))
        block.flags |= TAUT_BLOCK_PACKED;
    else
        memcpy(out.dst, packer->payload->data, out.pos = block.length);
    block.span = 0;
    taut_block_seal(&block, &(struct iovec){out.dst, out.pos}, 1);
    memcpy(start, &block, sizeof block);
    memset(start + sizeof block + out.pos, 0, block.span - sizeof block - out.pos);
    packer->output.at += block.span;
}

/* Keeps the evidence of what was unreadable, so that packing hides no damage. */
static void put_stub(struct packer *packer, struct taut_block block)
{
    block.span = 0;
    taut_block_seal(&block, NULL, 0);
    output_write(&packer->output, &block, sizeof block);
}

/* For a later release to read. */
static void copy_block(struct packer *packer, const struct block_scan *scan)
{
    guint32 span = taut_block_span(scan->block.length);
    guint8 *start = memset(output_room(&packer->output, span), 0, span);

    if (pread(scan->fd, start, sizeof scan->block + scan->block.length, (off_t)scan->offset) > 0)
        packer->output.at += span;
}

static bool pack_blocks(struct packer *packer, const char *path, GError **error)
{
    struct block_scan scan = {.fd = blocks_open_file(path, error)};
    struct taut_block block;

    if (scan.fd < 0)
        return false;
    while (block_scan_next(&scan)) {
        if (block_is_from_later_release(&scan.block))
            copy_block(packer, &scan);
        else if (block_scan_load(&scan, &block, packer->payload))
            pack_block(packer, block);
        else
            put_stub(packer, scan.block);
    }
    close(scan.fd);
    if (scan.damaged)
        put_stub(packer, (struct taut_block){0});
    errno = scan.cause;
    return !scan.cause || fail_errno(error, "cannot read %s", path);
}

bool pack_file(const char *raw_path, GError **error)
{
    g_autofree char *stem = g_strndup(raw_path, strlen(raw_path) - strlen(TAUT_RAW_SUFFIX));
    g_autofree char *packed_path = g_strconcat(stem, TAUT_PACKED_SUFFIX, NULL);
    g_autofree char *dir = g_path_get_dirname(packed_path);
    g_autofree char *name = g_path_get_basename(packed_path);
    g_autoptr(GByteArray) payload = g_byte_array_new();
    struct packer packer = {.payload = payload};

    if (!output_open(&packer.output, dir, name, error))
        return false;
    packer.context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(packer.context, ZSTD_c_compressionLevel, LEVEL);

    bool packed = (!g_file_test(packed_path, G_FILE_TEST_IS_REGULAR) ||
                   pack_blocks(&packer, packed_path, error)) &&
                  pack_blocks(&packer, raw_path, error);

    ZSTD_freeCCtx(packer.context);
    if (!packed) {
        output_discard(&packer.output);
        return false;
    }
    if (!output_publish(&packer.output, error))
        return false;
    unlink(raw_path);
    return true;
}
