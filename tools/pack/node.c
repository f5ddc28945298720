#include "tools/pack/node.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "runtime/record/clock.h"
#include "runtime/record/live.h"
#include "tools/pack/packer.h"
#include "tools/read/blocks.h"

static bool open_file(struct taut_node_file *file, const struct node_place *place, GError **error)
{
    return taut_node_file_open(file, place->dir, place->live, place->part) == 0 ||
           fail_errno(error, "cannot write in %s/record or %s", place->dir, place->live);
}

static bool append(struct taut_node_file *file, struct taut_block block,
                   const struct iovec *payload, int parts, GError **error)
{
    return taut_node_file_write(file, NULL, block, payload, parts) == 0 ||
           fail_errno(error, "cannot write %s", file->path);
}

bool node_note_clock(const struct node_place *place, const struct taut_clock_sample *sample,
                     GError **error)
{
    struct taut_node_file file;

    if (!open_file(&file, place, error))
        return false;

    bool written = append(&file, (struct taut_block){.type = TAUT_BLOCK_CLOCK},
                          &(struct iovec){(void *)sample, sizeof *sample}, 1, error);

    taut_node_file_close(&file);
    return written;
}

/* A file that is not a live one is a thread's that was killed before its first call. */
static bool save_thread(struct taut_node_file *file, const char *path, bool has_ended,
                        GError **error)
{
    int fd = blocks_open_file(path, NULL);
    g_autoptr(GMappedFile) live = fd < 0 ? NULL : g_mapped_file_new_from_fd(fd, FALSE, NULL);

    if (fd >= 0)
        close(fd);
    if (live) {
        const struct taut_live *contents = (const void *)g_mapped_file_get_contents(live);
        gsize size = g_mapped_file_get_length(live);
        int result = has_ended ? taut_live_rescue(contents, size, file, 0, true)
                               : taut_live_peek(contents, size, file);

        if (result != 0 && errno != EINVAL)
            return fail_errno(error, "cannot write %s", file->path);
    }
    if (has_ended)
        unlink(path);
    return true;
}

static bool save_threads(struct taut_node_file *file, const char *live, bool has_ended,
                         GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(live, 0, error);
    const char *name;

    while (listing && (name = g_dir_read_name(listing))) {
        g_autofree char *path = g_build_filename(live, name, NULL);

        if (g_str_has_prefix(name, TAUT_LIVE_PREFIX) && !save_thread(file, path, has_ended, error))
            return false;
    }
    return listing;
}

bool node_save(const struct node_place *place, const struct taut_task_end *ends, guint end_count,
               GError **error)
{
    struct taut_node_file file;

    taut_clock_init();
    if (!open_file(&file, place, error))
        return false;

    struct taut_clock_sample now = taut_clock_sample();
    struct iovec payload[] = {{&now, sizeof now}, {(void *)ends, end_count * sizeof *ends}};
    bool saved = save_threads(&file, place->live, true, error) &&
                 append(&file, (struct taut_block){.type = TAUT_BLOCK_NODE_END, .count = end_count},
                        payload, end_count ? 2 : 1, error);
    g_autofree char *counter = g_build_filename(place->live, TAUT_LIVE_NODE_NAME, NULL);

    taut_node_file_close(&file);
    if (saved)
        unlink(counter);
    return saved;
}

bool node_peek(const struct node_place *place, GError **error)
{
    g_autofree char *counter = g_build_filename(place->live, TAUT_LIVE_NODE_NAME, NULL);
    struct taut_node_file file;

    /* Without the counter, nothing is being recorded here; opening would begin a new file. */
    if (!g_file_test(counter, G_FILE_TEST_IS_REGULAR))
        return true;
    taut_clock_init();
    if (!open_file(&file, place, error))
        return false;

    struct taut_clock_sample now = taut_clock_sample();
    bool saved = save_threads(&file, place->live, false, error) &&
                 append(&file, (struct taut_block){.type = TAUT_BLOCK_CLOCK},
                        &(struct iovec){&now, sizeof now}, 1, error);

    taut_node_file_close(&file);
    return saved;
}

bool node_pack(const struct node_place *place, GError **error)
{
    char path[PATH_MAX];

    if (taut_node_file_path(path, place->dir, place->part) != 0)
        return fail_errno(error, "cannot pack the record in %s", place->dir);
    return access(path, F_OK) != 0 || pack_file(path, error);
}

bool node_pack_all(const char *dir, GError **error)
{
    g_autoptr(GPtrArray) names = blocks_list_files(dir, error);

    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(dir, "record", names->pdata[i], NULL);

        if (g_str_has_suffix(path, TAUT_RAW_SUFFIX) && !pack_file(path, error))
            return false;
    }
    return names;
}

guint node_count_packed(const char *dir)
{
    g_autoptr(GPtrArray) names = blocks_list_files(dir, NULL);
    guint count = 0;

    for (guint i = 0; names && i < names->len; i++)
        count += g_str_has_suffix(names->pdata[i], TAUT_PACKED_SUFFIX) &&
                 !strchr(names->pdata[i], TAUT_PART_SEPARATOR);
    return count;
}
