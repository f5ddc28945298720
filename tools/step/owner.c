#include "tools/step/owner.h"

#include <errno.h>
#include <unistd.h>

#include "spank/protocol.h"

static char *marker_path(const char *dir)
{
    return g_build_filename(dir, STEP_OWNER_FILE, NULL);
}

bool step_is_running(const char *dir)
{
    g_autofree char *path = marker_path(dir);
    struct flock lock = STEP_OWNER_LOCK;
    int marker = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

    if (marker < 0)
        return false;

    bool is_held = fcntl(marker, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;

    close(marker);
    return is_held;
}

bool step_is_unfinished(const char *dir)
{
    g_autofree char *path = marker_path(dir);

    return access(path, F_OK) == 0;
}

int step_mark_unfinished(const char *dir, GError **error)
{
    g_autofree char *path = marker_path(dir);
    int marker = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);

    if (marker < 0)
        fail_errno(error, "cannot open %s", path);
    return marker;
}

void step_own(int marker)
{
    fcntl(marker, F_SETLK, &STEP_OWNER_LOCK);
}

/* Where locks do not work everyone finishes, which is wasteful but safe. */
bool step_claim_finishing(int marker, bool wait)
{
    struct flock lock = STEP_OWNER_LOCK;

    lock.l_start += lock.l_len;
    return fcntl(marker, wait ? F_SETLKW : F_SETLK, &lock) == 0 ||
           (errno != EAGAIN && errno != EACCES);
}

void step_mark_finished(const char *dir, int marker)
{
    g_autofree char *path = marker_path(dir);

    /* In this order, because NFS keeps an open file that is removed under another name. */
    if (marker >= 0)
        close(marker);
    unlink(path);
}
