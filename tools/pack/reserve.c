#include "tools/pack/reserve.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RESERVE_BYTES = 1024 * 1024, SUMMARY_BYTES = 256 * 1024 };

static char *reserve_path(const char *dir)
{
    return g_build_filename(dir, "record", "reserve", NULL);
}

void reserve_make(const char *dir)
{
    g_autofree char *path = reserve_path(dir);
    int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

    if (fd < 0)
        return;
    if (posix_fallocate(fd, 0, RESERVE_BYTES) != 0)
        unlink(path);
    close(fd);
}

void reserve_spend(const char *dir)
{
    g_autofree char *path = reserve_path(dir);
    int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);

    if (fd < 0)
        return;
    if (ftruncate(fd, SUMMARY_BYTES) != 0)
        unlink(path);
    close(fd);
}

bool reserve_is_spent(const char *dir)
{
    g_autofree char *path = reserve_path(dir);
    struct stat status;

    return lstat(path, &status) == 0 && status.st_size < RESERVE_BYTES;
}

void reserve_remove(const char *dir)
{
    g_autofree char *path = reserve_path(dir);

    unlink(path);
}
