#include "tools/finish/foreign.h"

#include <sys/stat.h>
#include <unistd.h>

#include "tools/tree.h"

bool foreign_is(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && status.st_uid != geteuid();
}

static bool check_tree(const char *dir, GError **error) // NOLINT(misc-no-recursion)
{
    g_autoptr(GPtrArray) paths = tree_list(dir);

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        struct stat status;

        if (lstat(path, &status) != 0)
            continue;
        if (S_ISLNK(status.st_mode) && status.st_uid != geteuid())
            return fail(error,
                        "%s is another user's symbolic link, which could lead to files of yours; "
                        "work on a copy that `cp -rL` has made",
                        path);
        if (S_ISDIR(status.st_mode) && !check_tree(path, error))
            return false;
    }
    return true;
}

bool foreign_check_links(const char *dir, GError **error)
{
    return !foreign_is(dir) || check_tree(dir, error);
}
