/*
 * This library's own calls of these functions go straight to the kernel. Other tools, and MPI's
 * hooks on memory, stand in front of libc's: they would take a descriptor in a table of Taut's for
 * the program's, and cannot run on a thread that libc does not know. None of this is exported.
 */
#undef _FORTIFY_SOURCE

#include <fcntl.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
int open(const char *path, int flags, ...)
{
    va_list rest;

    va_start(rest, flags);

    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;

    va_end(rest);
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

int close(int fd)
{
    return (int)syscall(SYS_close, fd);
}

ssize_t read(int fd, void *bytes, size_t size)
{
    return syscall(SYS_read, fd, bytes, size);
}

ssize_t pread(int fd, void *bytes, size_t size, off_t offset)
{
    return syscall(SYS_pread64, fd, bytes, size, offset);
}

ssize_t pwritev(int fd, const struct iovec *parts, int count, off_t offset)
{
    return syscall(SYS_pwritev, fd, parts, (long)count, offset, 0L);
}

int unlink(const char *path)
{
    return (int)syscall(SYS_unlinkat, AT_FDCWD, path, 0);
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    return (void *)syscall(SYS_mmap, address, size, (long)protection, (long)flags, (long)fd,
                           offset);
}

int munmap(void *address, size_t size)
{
    return (int)syscall(SYS_munmap, address, size);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
