#include "spank/live.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <slurm/spank.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "spank/config.h"
#include "spank/live_dir.h"

/* Linux 5.2 is newer than the oldest C library that Taut is built with. */
#ifndef SYS_open_tree
#define SYS_open_tree 428
#define SYS_move_mount 429
#endif
enum { CLONE_THE_TREE = 1, FROM_DESCRIPTOR = 4 }; /* OPEN_TREE_CLONE, MOVE_MOUNT_F_EMPTY_PATH */

enum { MOUNT_WAIT_MS = 5000, INODES_PER_MIB = 256 };

void live_name(struct live *live, uint32_t job, uid_t uid)
{
    live->job = job;
    live->uid = uid;
    snprintf(live->top, sizeof live->top, "%s/%u", config.live_dir, job);
    snprintf(live->own, sizeof live->own, "%s/%u/live", config.live_dir, job);
    snprintf(live->mark, sizeof live->mark, "%s/%u/%u", config.live_dir, job, uid);
}

/* Whether the node's first process has the same LIVE_DIR, and does not see the mount in it. */
static bool is_hidden_from_node(const struct live *live)
{
    char path[sizeof "/proc/1/root" + LIVE_PATH_SIZE];
    struct stat here, there;

    snprintf(path, sizeof path, "/proc/1/root%s", config.live_dir);
    if (stat(config.live_dir, &here) != 0 || stat(path, &there) != 0 ||
        here.st_dev != there.st_dev || here.st_ino != there.st_ino)
        return false;
    snprintf(path, sizeof path, "/proc/1/root%s", live->top);
    return stat(path, &there) == 0 && there.st_dev == here.st_dev;
}

static bool enter_and_copy(const char *path, int job_namespace, const char *node_namespace)
{
    int node = open(node_namespace, O_RDONLY);

    if (node < 0 || (job_namespace >= 0 && setns(job_namespace, CLONE_NEWNS) != 0))
        return false;

    long tree = syscall(SYS_open_tree, AT_FDCWD, path, CLONE_THE_TREE);

    return tree >= 0 && setns(node, CLONE_NEWNS) == 0 &&
           syscall(SYS_move_mount, tree, "", AT_FDCWD, path, FROM_DESCRIPTOR) == 0;
}

/* `job_namespace` is -1 for the caller's own. A child does it, so that the caller stays put. */
static bool copy_mount(const char *path, int job_namespace, const char *node_namespace)
{
    pid_t child = fork();
    int status;

    if (child == 0)
        _exit(enter_and_copy(path, job_namespace, node_namespace) ? 0 : errno);
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child)
        return false;
    errno = WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
    return errno == 0;
}

/*
 * A job with a private /tmp has a mount namespace of its own. The job's epilog is outside it, and
 * so may slurmstepd be.
 */
static bool mount_tmpfs(const struct live *live, gid_t gid)
{
    char options[128];

    snprintf(options, sizeof options, "size=%um,nr_inodes=%u,mode=0711,gid=%u", config.live_mib,
             config.live_mib * INODES_PER_MIB, gid);
    return mount("taut", live->top, "tmpfs", MS_NOSUID | MS_NODEV | MS_NOEXEC, options) == 0 &&
           (!is_hidden_from_node(live) || copy_mount(live->top, -1, "/proc/1/ns/mnt"));
}

/* Of tasks that start together, the one that made the directory goes on. A lock could be held. */
static const char *await_ready(const struct live *live)
{
    for (int waited = 0; waited < MOUNT_WAIT_MS; waited++) {
        if (live_is_ready(live))
            return NULL;
        if (!live_exists(live, NULL))
            return "another task failed to mount it";
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return "it is left from another job";
}

static const char *make_live_dir(void)
{
    if (live_dir_parents_are_safe(geteuid()) &&
        (mkdir(config.live_dir, 0711) == 0 ? chmod(config.live_dir, 0711) != 0 : errno != EEXIST))
        return strerror(errno);
    if (!live_dir_is_safe(geteuid()))
        return "live_dir, or a directory above it, is not one that only slurmd's user may write to";
    return NULL;
}

/* A bar is a lock on the job's byte of LIVE_DIR. It leaves no file. */
static int lock_job(const struct live *live, int command, struct flock *lock)
{
    int dir = open(config.live_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    lock->l_start = live->job;
    lock->l_len = 1;
    if (dir >= 0 && fcntl(dir, command, lock) != 0) {
        close(dir);
        return -1;
    }
    return dir;
}

void live_bar(const struct live *live)
{
    if (!make_live_dir())
        lock_job(live, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK});
}

/* Users can lock a LIVE_DIR that the site has made readable, and must bar nobody. */
static bool is_barred(const struct live *live)
{
    struct flock lock = {.l_type = F_WRLCK};
    struct stat status;
    bool is_private = stat(config.live_dir, &status) == 0 && !(status.st_mode & 044);
    int dir = is_private ? lock_job(live, F_OFD_GETLK, &lock) : -1;

    if (dir >= 0)
        close(dir);
    return dir >= 0 && lock.l_type != F_UNLCK;
}

/* The epilog bars and then looks for a mount, so one of the two sees what the other has done. */
static const char *furnish(const struct live *live, gid_t gid)
{
    if (geteuid() == 0 && !mount_tmpfs(live, gid))
        return strerror(errno);
    if (is_barred(live))
        return "the job has ended";
    if (mkdir(live->own, 0700) != 0 || chown(live->own, live->uid, gid) != 0 ||
        mknod(live->mark, S_IFREG, 0) != 0)
        return strerror(errno);
    return NULL;
}

static const char *create(const struct live *live, gid_t gid)
{
    const char *cause = make_live_dir();

    if (cause)
        return cause;
    if (mkdir(live->top, 0700) != 0)
        return errno == EEXIST ? await_ready(live) : strerror(errno);
    cause = furnish(live, gid);
    if (cause)
        live_remove(live);
    return cause;
}

const char *live_create(const struct live *live, gid_t gid)
{
    mode_t users_mask = umask(0);
    const char *cause = create(live, gid);

    umask(users_mask);
    return cause;
}

bool live_exists(const struct live *live, gid_t *gid)
{
    struct stat status;

    if (!live_dir_is_safe(geteuid()) || lstat(live->top, &status) != 0)
        return false;
    if (gid)
        *gid = status.st_gid;
    return true;
}

bool live_is_ready(const struct live *live)
{
    struct stat status;

    return live_dir_is_safe(geteuid()) && lstat(live->mark, &status) == 0;
}

void live_take_from(const struct live *live, int job_namespace)
{
    if (live_exists(live, NULL) && !live_is_ready(live) &&
        !copy_mount(live->top, job_namespace, "/proc/self/ns/mnt"))
        slurm_error("taut: cannot keep %s for the epilog: %m", live->top);
}

void live_remove(const struct live *live)
{
    /* It is there twice in a job's namespace that also receives the node's mounts. */
    while (umount2(live->top, MNT_DETACH | UMOUNT_NOFOLLOW) == 0)
        continue;
    if (rmdir(live->top) != 0)
        slurm_error("taut: cannot remove %s: %m", live->top);
}
