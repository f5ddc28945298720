#include "tools/experiment/files.h"

#include <pwd.h>
#include <string.h>
#include <sys/stat.h>

char *files_expand_path(const char *path, const char *base, GError **error)
{
    if (g_path_is_absolute(path))
        return g_strdup(path);
    if (*path != '~')
        return g_build_filename(base, g_str_has_prefix(path, "./") ? path + 2 : path, NULL);

    const char *rest = strchrnul(path, '/');
    g_autofree char *user = g_strndup(path + 1, rest - path - 1);

    if (!*user)
        return g_build_filename(g_get_home_dir(), rest, NULL);

    const struct passwd *account = getpwnam(user);

    if (!account) {
        fail(error, "there is no user '%.80s'", user);
        return NULL;
    }
    return g_build_filename(account->pw_dir, rest, NULL);
}

char *files_read(const char *path, size_t limit, size_t *length, GError **error)
{
    struct stat status;
    char *bytes = NULL;

    if (stat(path, &status) != 0)
        fail_errno(error, "cannot read %s", path);
    else if (!S_ISREG(status.st_mode))
        fail(error, "%s is not a regular file", path);
    else if ((size_t)status.st_size > limit)
        fail(error, "%s is larger than the limit of %zu KiB", path, limit / 1024);
    else if (status.st_size > 0)
        g_file_get_contents(path, &bytes, length, error);
    else {
        /* Not read, because the kernel's endless files also claim to be empty. */
        *length = 0;
        bytes = g_strdup("");
    }
    return bytes;
}
