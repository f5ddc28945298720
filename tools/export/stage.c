#include "tools/export/stage.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/tree.h"

static int lock(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0) {
        close(fd);
        return -1;
    }
    return fd;
}

bool stage_create(struct stage *stage, const char *dir, const char *format, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/.%s.part-XXXXXX", dir, format);

    if (!g_mkdtemp_full(path, 0777))
        return fail_errno(error, "cannot write in %s", dir);
    stage->lock = lock(path);
    stage->path = g_steal_pointer(&path);
    return true;
}

static bool is_folder(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* `parts` are those of a glob, from the one for the entries of `dir`. */
static void remove_matches(const char *dir, char *const *parts) // NOLINT(misc-no-recursion)
{
    g_autoptr(GPtrArray) paths = tree_list(dir);

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];

        if (fnmatch(parts[0], strrchr(path, '/') + 1, FNM_PERIOD | FNM_EXTMATCH) != 0)
            continue;
        if (!parts[1]) {
            unlink(path);
        } else if (is_folder(path)) {
            remove_matches(path, parts + 1);
            rmdir(path);
        }
    }
}

static bool move_entries(const char *from, const char *into,
                         GError **error) // NOLINT(misc-no-recursion)
{
    g_autoptr(GPtrArray) paths = tree_list(from);

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        g_autofree char *target = g_build_filename(into, strrchr(path, '/') + 1, NULL);

        if (rename(path, target) == 0)
            continue;
        if (!is_folder(path) || !g_file_test(target, G_FILE_TEST_IS_DIR))
            return fail_errno(error, "cannot write %s", target);
        if (!move_entries(path, target, error))
            return false;
    }
    return true;
}

bool stage_publish(const struct stage *stage, const char *dir, const char *stale, GError **error)
{
    g_auto(GStrv) globs = g_strsplit(stale ? stale : "", " ", -1);

    for (char **glob = globs; *glob; glob++) {
        g_auto(GStrv) parts = g_strsplit(*glob, "/", -1);

        remove_matches(dir, parts);
    }
    return move_entries(stage->path, dir, error);
}

/* A stage that can be locked has no writer. */
static void remove_abandoned(const char *own)
{
    g_autofree char *dir = g_path_get_dirname(own), *prefix = g_path_get_basename(own);
    g_autoptr(GPtrArray) paths = tree_list(dir);

    strrchr(prefix, '-')[1] = '\0';
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        int fd = g_str_has_prefix(strrchr(path, '/') + 1, prefix) ? lock(path) : -1;

        if (fd >= 0) {
            tree_remove(path);
            close(fd);
        }
    }
}

void stage_remove(struct stage *stage, bool with_abandoned)
{
    if (!stage->path)
        return;
    tree_remove(stage->path);
    if (stage->lock >= 0)
        close(stage->lock);
    if (with_abandoned)
        remove_abandoned(stage->path);
    g_clear_pointer(&stage->path, g_free);
}
