#include "spank/live.h"

#include <errno.h>
#include <slurm/spank.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "spank/config.h"

enum { MOUNT_WAIT_MS = 2000, INODES_PER_MIB = 256 };

void live_path(uint32_t job, char path[LIVE_PATH_SIZE])
{
    snprintf(path, LIVE_PATH_SIZE, "%s/%u", config.live_dir, job);
}

/* Whoever could write to LIVE_DIR could choose where root mounts. */
static const char *create_parent(void)
{
    struct stat status;

    if (mkdir(config.live_dir, 0711) == 0 ? chmod(config.live_dir, 0711) != 0 : errno != EEXIST)
        return strerror(errno);
    if (lstat(config.live_dir, &status) != 0)
        return strerror(errno);
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & 022))
        return "live_dir is not a directory that only slurmd's user may write to";
    return NULL;
}

static const char *mount_tmpfs(const char *path, uid_t uid, gid_t gid)
{
    char options[128];

    snprintf(options, sizeof options, "size=%um,nr_inodes=%u,mode=0700,uid=%u,gid=%u",
             config.live_mib, config.live_mib * INODES_PER_MIB, uid, gid);
    if (mount("taut", path, "tmpfs", MS_NOSUID | MS_NODEV | MS_NOEXEC, options) == 0)
        return NULL;

    const char *cause = strerror(errno);

    rmdir(path);
    return cause;
}

/* Of steps that start together, the one that made the directory mounts. A lock could be held. */
static const char *await_mount(const char *path, uid_t uid)
{
    for (int waited = 0; waited < MOUNT_WAIT_MS; waited++) {
        struct stat status;

        if (lstat(path, &status) != 0)
            return strerror(errno);
        if (status.st_uid == uid)
            return NULL;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return "it belongs to another user";
}

const char *live_create(const char *path, uid_t uid, gid_t gid)
{
    const char *cause = create_parent();

    if (cause)
        return cause;
    if (mkdir(path, 0700) != 0)
        return errno == EEXIST ? await_mount(path, uid) : strerror(errno);
    return geteuid() == 0 ? mount_tmpfs(path, uid, gid) : NULL;
}

void live_remove(const char *path)
{
    umount2(path, MNT_DETACH | UMOUNT_NOFOLLOW);
    if (rmdir(path) != 0)
        slurm_error("taut: cannot remove %s: %m", path);
}
