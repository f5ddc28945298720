#include "tools/doctor/ownership.h"

#include <pwd.h>
#include <sys/stat.h>

enum { MOST_LINKS = 40 };

static bool fail_for_owner(const char *path, uid_t owner, GError **error)
{
    const struct passwd *user = getpwuid(owner);

    return user ? fail(error, "%s belongs to %s", path, user->pw_name)
                : fail(error, "%s belongs to the user %u", path, owner);
}

/* In a sticky directory, such as /tmp, others may add entries but not replace root's. */
static bool is_open_to_others(const struct stat *status, bool is_passed_through)
{
    if (S_ISLNK(status->st_mode) || (is_passed_through && status->st_mode & S_ISVTX))
        return false;
    return status->st_mode & S_IWOTH || (status->st_mode & S_IWGRP && status->st_gid != 0);
}

static bool walk(const char *path, bool is_passed_through, guint links, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *target = g_file_read_link(path, NULL);
    struct stat status;

    if (!g_str_equal(parent, path) && !walk(parent, true, links, error))
        return false;
    if (lstat(path, &status) != 0)
        return true;
    if (status.st_uid != 0)
        return fail_for_owner(path, status.st_uid, error);
    if (is_open_to_others(&status, is_passed_through))
        return fail(error, "%s may be written by %s", path,
                    status.st_mode & S_IWOTH ? "anyone" : "its group");
    if (!target || links == MOST_LINKS)
        return true;

    g_autofree char *next = g_build_filename(*target == '/' ? "" : parent, target, NULL);

    return walk(next, is_passed_through, links + 1, error);
}

bool ownership_is_roots(const char *path, GError **error)
{
    return walk(path, false, 0, error);
}
