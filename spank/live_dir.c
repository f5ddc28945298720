#include "spank/live_dir.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "spank/config.h"

bool live_dir_parents_are_safe(uid_t slurmd_user)
{
    char path[PATH_MAX];
    struct stat name, target;

    snprintf(path, sizeof path, "%s", config.live_dir);
    for (char *end = path; slurmd_user == 0 && (end = strchr(end + 1, '/')); *end = '/') {
        *end = '\0';
        if (lstat(path, &name) != 0 || name.st_uid != 0 || stat(path, &target) != 0 ||
            target.st_uid != 0 || ((target.st_mode & 022) && !(target.st_mode & S_ISVTX)))
            return false;
    }
    return true;
}

bool live_dir_is_safe(uid_t slurmd_user)
{
    struct stat status;

    return live_dir_parents_are_safe(slurmd_user) && lstat(config.live_dir, &status) == 0 &&
           S_ISDIR(status.st_mode) && status.st_uid == slurmd_user && !(status.st_mode & 022);
}
