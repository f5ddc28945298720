#include "tools/read/blocks.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "tools/texts.h"

GPtrArray *blocks_list_files(const char *dir, GError **error)
{
    g_autofree char *record = g_build_filename(dir, "record", NULL);
    g_autoptr(GDir) listing = g_dir_open(record, 0, NULL);
    const char *name;

    if (!listing) {
        fail_errno(error, "%s is not a results directory: cannot read %s", dir, record);
        return NULL;
    }

    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

    while ((name = g_dir_read_name(listing)))
        if (name[0] != '.' &&
            (g_str_has_suffix(name, TAUT_RAW_SUFFIX) || g_str_has_suffix(name, TAUT_PACKED_SUFFIX)))
            g_ptr_array_add(names, g_strdup(name));
    texts_sort(names);
    return names;
}

int blocks_open_file(const char *path, GError **error)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;

    if (fd < 0) {
        fail_errno(error, "cannot read %s", path);
    } else if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) {
        fail(error, "cannot read %s: it is not a regular file", path);
        close(fd);
        fd = -1;
    }
    return fd;
}

guint blocks_files_to_keep(guint most)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    getrlimit(RLIMIT_NOFILE, &limit);
    return (guint)MIN(limit.rlim_cur / 2, most);
}

static bool has_stray_bytes(const struct block_scan *scan, const guint8 *window, gsize size)
{
    for (gsize i = scan->reserved > scan->next ? scan->reserved - scan->next : 0; i < size; i++)
        if (window[i])
            return true;
    return false;
}

/* How many bytes from `next` on are in the window: fewer than a header only at the end; or -1. */
static ssize_t fill_window(struct block_scan *scan)
{
    if (scan->next + sizeof scan->block <= scan->window_end)
        return (ssize_t)(scan->window_end - scan->next);

    ssize_t size = pread(scan->fd, scan->window, sizeof scan->window, (off_t)scan->next);

    scan->window_start = scan->next;
    scan->window_end = scan->next + (gsize)MAX(size, 0);
    return size;
}

static const guint8 *in_window(const struct block_scan *scan, guint64 offset)
{
    return scan->window + (offset - scan->window_start);
}

/* Zeros between blocks are space that was reserved and never written, not damage. */
bool block_scan_next(struct block_scan *scan)
{
    static const guint32 magic = TAUT_MAGIC;
    bool strayed = false, found = false, ended = false;

    while (!found && !ended) {
        ssize_t size = fill_window(scan);
        const guint8 *window = in_window(scan, scan->next);
        gsize starts =
            size >= (ssize_t)sizeof scan->block ? (gsize)size - sizeof scan->block + 1 : 0;
        gsize at = 0;

        for (; at < starts && !found; at += !found) {
            if (memcmp(window + at, &magic, sizeof magic) != 0)
                continue;
            memcpy(&scan->block, window + at, sizeof scan->block);
            found = taut_block_header_is_intact(&scan->block);
        }
        ended = starts == 0;
        scan->cause = size < 0 ? errno : 0;
        strayed |= size < 0 || has_stray_bytes(scan, window, ended ? (gsize)size : at);
        scan->next += at;
    }
    scan->damaged += strayed;
    if (found) {
        scan->offset = scan->next;
        scan->reserved = scan->offset + scan->block.span;
        scan->next += sizeof scan->block + scan->block.length;
    }
    return found;
}

static void resize(GByteArray *payload, gsize size)
{
    g_byte_array_set_size(payload, (guint)size + BLOCK_PADDING);
    memset(payload->data + size, 0, BLOCK_PADDING);
    payload->len = (guint)size;
}

static void join_planes(guint8 *restrict times, const guint8 *restrict planes, gsize count)
{
    for (gsize i = 0; i < count; i++) {
        guint32 joined = planes[i] | planes[count + i] << 8 | planes[2 * count + i] << 16 |
                         (guint32)planes[3 * count + i] << 24;

        memcpy(times + BLOCK_PLANES * i, &joined, sizeof joined);
    }
}

static void free_context(void *context)
{
    ZSTD_freeDCtx(context);
}

static bool unpack(struct taut_block *block, const guint8 *packed, GByteArray *payload)
{
    static GPrivate context = G_PRIVATE_INIT(free_context);
    guint64 size = ZSTD_getFrameContentSize(packed, block->length);

    if (size > TAUT_BLOCK_MAX_BYTES)
        return false;
    if (!g_private_get(&context))
        g_private_set(&context, ZSTD_createDCtx());
    resize(payload, size);
    if (ZSTD_decompressDCtx(g_private_get(&context), payload->data, size, packed, block->length) !=
        size)
        return false;
    block->length = (guint32)size;
    block->flags &= ~TAUT_BLOCK_PACKED;
    return true;
}

static bool is_chunk_sized(const struct taut_block *block)
{
    return block->length <= sizeof(struct taut_chunk) + TAUT_CHUNK_BYTES &&
           block->length >= sizeof(struct taut_chunk) + (guint64)block->count * BLOCK_PLANES;
}

/* `stored` is the payload as in the file; it may be `payload`'s own data, unless it is packed. */
static bool restore(struct taut_block *block, const guint8 *stored, GByteArray *payload)
{
    bool is_packed = block->flags & TAUT_BLOCK_PACKED;

    if (block_is_stub(block) || !taut_block_payload_is_intact(block, stored) ||
        (is_packed && !unpack(block, stored, payload)))
        return false;
    if (!is_packed && stored != payload->data) {
        resize(payload, block->length);
        memcpy(payload->data, stored, block->length);
    }
    if (block->type != TAUT_BLOCK_EVENTS)
        return true;
    if (!is_chunk_sized(block))
        return false;
    if (is_packed) {
        guint8 planes[TAUT_CHUNK_BYTES];
        guint8 *times = payload->data + block->length - block->count * BLOCK_PLANES;

        memcpy(planes, times, block->count * BLOCK_PLANES);
        join_planes(times, planes, block->count);
    }
    return true;
}

bool block_load(int fd, guint64 offset, struct taut_block *block, GByteArray *payload)
{
    if (pread(fd, block, sizeof *block, (off_t)offset) != sizeof *block ||
        !taut_block_header_is_intact(block))
        return false;

    bool is_packed = block->flags & TAUT_BLOCK_PACKED;
    g_autofree guint8 *packed = is_packed ? g_malloc(block->length + 1) : NULL;

    if (!is_packed)
        resize(payload, block->length);

    guint8 *stored = is_packed ? packed : payload->data;

    return pread(fd, stored, block->length, (off_t)(offset + sizeof *block)) == block->length &&
           restore(block, stored, payload);
}

bool block_scan_load(const struct block_scan *scan, struct taut_block *block, GByteArray *payload)
{
    if (scan->next > scan->window_end)
        return block_load(scan->fd, scan->offset, block, payload);
    *block = scan->block;
    return restore(block, in_window(scan, scan->offset + sizeof *block), payload);
}
