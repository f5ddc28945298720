/* As NFS over its quota: the first writes of a profile or chunk succeed, and their close fails. */
#include <errno.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { SMALL_BLOCK_BYTES = 256 }; /* such as a clock sample, which comes before */

static int cached = -1;
static bool has_failed;

ssize_t pwritev(int fd, const struct iovec *parts, int count, off_t offset)
{
    ssize_t size = 0;

    for (int i = 0; i < count; i++)
        size += (ssize_t)parts[i].iov_len;
    if (has_failed || size <= SMALL_BLOCK_BYTES)
        return syscall(SYS_pwritev, fd, parts, count, offset, 0);
    cached = fd;
    return size;
}

int close(int fd)
{
    bool is_ours = cached >= 0 && lseek(fd, 0, SEEK_CUR) == lseek(cached, 0, SEEK_CUR);
    int result = (int)syscall(SYS_close, fd);

    if (has_failed || !is_ours)
        return result;
    has_failed = true;
    errno = EDQUOT;
    return -1;
}
