#include "tools/pack/node.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "runtime/record/clock.h"
#include "runtime/record/live.h"
#include "runtime/record/presence.h"
#include "tools/pack/packer.h"
#include "tools/pack/reserve.h"
#include "tools/read/blocks.h"

/* How much of the live files is wanted. */
enum harvest { PROFILES_SO_FAR, FINAL_PROFILES, EVERYTHING };

static bool leave_trouble(const struct taut_node_file *file, const struct node_place *place,
                          GError **error)
{
    return taut_trouble_leave(place->dir, place->live, file->trouble) ||
           fail_errno(error, "cannot write %s",
                      file->trouble == TAUT_TROUBLE_LIVE ? place->live : file->path);
}

static bool open_file(struct taut_node_file *file, const struct node_place *place)
{
    taut_clock_init();
    return taut_node_file_open(file, place->dir, place->live, place->part) == 0;
}

static bool append_clock(struct taut_node_file *file, const struct taut_clock_sample *sample)
{
    return taut_node_file_write(file, NULL, (struct taut_block){.type = TAUT_BLOCK_CLOCK},
                                &(struct iovec){(void *)sample, sizeof *sample}, 1) == 0;
}

bool node_has_raw_file(const struct node_place *place)
{
    char path[PATH_MAX];

    return taut_node_file_path(path, place->dir, place->part) == 0 && access(path, F_OK) == 0;
}

bool node_note_clock(const struct node_place *place, const struct taut_clock_sample *sample,
                     GError **error)
{
    struct taut_node_file file;

    if (!open_file(&file, place))
        return leave_trouble(&file, place, error);

    bool is_noted = append_clock(&file, sample) || leave_trouble(&file, place, error);

    taut_node_file_close(&file);
    return is_noted;
}

/* A file that is not well formed is of a thread or process that was killed as it began. */
static bool save_file(struct taut_node_file *file, const char *path, bool is_thread,
                      enum harvest harvest)
{
    int fd = blocks_open_file(path, NULL);
    g_autoptr(GMappedFile) live = fd < 0 ? NULL : g_mapped_file_new_from_fd(fd, FALSE, NULL);

    if (fd >= 0)
        close(fd);
    if (live) {
        const void *contents = g_mapped_file_get_contents(live);
        gsize size = g_mapped_file_get_length(live);
        int result = !is_thread ? taut_presence_rescue(contents, size, file)
                     : harvest == PROFILES_SO_FAR
                         ? taut_live_peek(contents, size, file)
                         : taut_live_rescue(contents, size, file, 0, harvest == EVERYTHING);

        if (result != 0 && errno != EINVAL)
            return false;
    }
    return true;
}

/* NFS tells of a full disk or quota only when a descriptor is closed. Elsewhere this is free. */
static bool is_accepted(const struct taut_node_file *file)
{
    int copy = dup(file->fd);

    return copy >= 0 && close(copy) == 0;
}

static bool save_files(struct taut_node_file *file, const char *live, enum harvest harvest)
{
    g_autoptr(GDir) listing = g_dir_open(live, 0, NULL);
    g_autoptr(GPtrArray) saved = g_ptr_array_new_with_free_func(g_free);
    bool is_whole = listing;

    for (const char *name; is_whole && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(live, name, NULL);
        bool is_thread = g_str_has_prefix(name, TAUT_LIVE_PREFIX);

        if (!is_thread && !g_str_has_prefix(name, TAUT_PRESENCE_PREFIX))
            continue;
        is_whole = save_file(file, path, is_thread, harvest);
        if (is_whole && harvest != PROFILES_SO_FAR)
            g_ptr_array_add(saved, g_steal_pointer(&path));
    }

    int cause = errno;

    if (!is_accepted(file))
        return false;
    for (guint i = 0; i < saved->len; i++)
        unlink(saved->pdata[i]);
    errno = cause;
    return is_whole;
}

static bool save_end(struct taut_node_file *file, const struct node_place *place,
                     const struct taut_task_end *ends, guint count)
{
    struct taut_clock_sample now = taut_clock_sample();
    struct iovec payload[] = {{&now, sizeof now}, {(void *)ends, count * sizeof *ends}};
    struct taut_block block = {.type = TAUT_BLOCK_NODE_END, .count = count};

    return save_files(file, place->live,
                      reserve_is_spent(place->dir) ? FINAL_PROFILES : EVERYTHING) &&
           taut_node_file_write(file, NULL, block, payload, count ? 2 : 1) == 0;
}

bool node_save(const struct node_place *place, const struct taut_task_end *ends, guint end_count,
               GError **error)
{
    g_autofree char *counter = g_build_filename(place->live, TAUT_LIVE_NODE_NAME, NULL);
    g_autofree char *energy = g_build_filename(place->live, TAUT_LIVE_ENERGY_NAME, NULL);
    struct taut_node_file file;

    unlink(energy);
    if (!open_file(&file, place))
        return leave_trouble(&file, place, error);
    taut_node_file_announce_end(&file);

    bool is_settled = save_end(&file, place, ends, end_count);

    if (!is_settled) {
        is_settled = leave_trouble(&file, place, error);
        reserve_spend(place->dir);
        save_end(&file, place, ends, end_count);
    }
    taut_node_file_close(&file);
    if (is_settled)
        unlink(counter);
    return is_settled;
}

bool node_peek(const struct node_place *place, GError **error)
{
    g_autofree char *counter = g_build_filename(place->live, TAUT_LIVE_NODE_NAME, NULL);
    struct taut_node_file file;

    /* Without the counter, nothing is being recorded here; opening would begin a new file. */
    if (!g_file_test(counter, G_FILE_TEST_IS_REGULAR))
        return true;
    if (!open_file(&file, place))
        return fail_errno(error, "cannot write in %s/record or %s", place->dir, place->live);

    struct taut_clock_sample now = taut_clock_sample();
    bool saved = (save_files(&file, place->live, PROFILES_SO_FAR) && append_clock(&file, &now)) ||
                 fail_errno(error, "cannot write %s", file.path);

    taut_node_file_close(&file);
    return saved;
}

bool node_pack(const struct node_place *place, GError **error)
{
    char path[PATH_MAX];

    if (taut_node_file_path(path, place->dir, place->part) != 0)
        return fail_errno(error, "cannot pack the record in %s", place->dir);
    /* Packing takes room before it frees any. */
    return !node_has_raw_file(place) || reserve_is_spent(place->dir) || pack_file(path, error);
}

static bool has_node_end(const char *path)
{
    struct block_scan scan = {.fd = blocks_open_file(path, NULL)};
    bool is_found = false;

    if (scan.fd < 0)
        return false;
    while (!is_found && block_scan_next(&scan))
        is_found = scan.block.type == TAUT_BLOCK_NODE_END;
    close(scan.fd);
    return is_found;
}

static bool pack_files(const char *dir, bool only_ended, GError **error)
{
    g_autoptr(GPtrArray) names = blocks_list_files(dir, error);

    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(dir, "record", names->pdata[i], NULL);

        if (g_str_has_suffix(path, TAUT_RAW_SUFFIX) && (!only_ended || has_node_end(path)) &&
            !pack_file(path, error))
            return false;
    }
    return names;
}

bool node_pack_all(const char *dir, GError **error)
{
    return pack_files(dir, false, error);
}

bool node_pack_ended(const char *dir, GError **error)
{
    return pack_files(dir, true, error);
}
