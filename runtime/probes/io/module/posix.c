/* The calls on descriptors and on paths. */
#include <dirent.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/uio.h>

#include "runtime/probes/io/module/call.h"
#include "runtime/probes/io/module/files.h"

/* Each form takes the symbol, its name in reports, what it needs, the arguments, the parameters. */
#define WRITES(symbol, name, size, ...)                                                            \
    IO_CALL(ssize_t, symbol, name, fd, size, io_end(io, result, 0), __VA_ARGS__)
#define READS(symbol, name, size, ...)                                                             \
    IO_CALL(ssize_t, symbol, name, fd, size, io_end(io, 0, result), __VA_ARGS__)
#define COPIES(symbol, name, ...)                                                                  \
    IO_CALL(ssize_t, symbol, name, fd, 0, io_end_copying(io, from, result), __VA_ARGS__)
#define ON_DESCRIPTOR(symbol, name, type, ...)                                                     \
    IO_CALL(type, symbol, name, fd, 0, io_end(io, 0, 0), __VA_ARGS__)
#define ON_PATH(symbol, name, directory, ...)                                                      \
    IO_CALL(int, symbol, name, IO_BY_PATH, 0, io_end_at(io, result == 0, directory, path),         \
            __VA_ARGS__)
#define OPENS(symbol, name, ...)                                                                   \
    IO_CALL(int, symbol, name, IO_BY_PATH, 0, io_end_opening(io, result), __VA_ARGS__)

#define OPENS_WITH_MODE(symbol, name, arguments, ...)                                              \
    IO_WRAPPER(int, symbol, name, __VA_ARGS__, ...)                                                \
    {                                                                                              \
        va_list rest;                                                                              \
                                                                                                   \
        va_start(rest, flags);                                                                     \
                                                                                                   \
        bool creates = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;                        \
        mode_t mode = creates ? va_arg(rest, mode_t) : 0;                                          \
                                                                                                   \
        va_end(rest);                                                                              \
        return IO_MEASURE(symbol, IO_BY_PATH, 0, IO_REAL(symbol) arguments,                        \
                          io_end_opening(io, result));                                             \
    }

#define PATH const char *path
#define BUFFER int fd, void *buffer, size_t size
#define VECTOR int fd, const struct iovec *vector, int count

/* clang-format off */
IO_WITH_64(OPENS_WITH_MODE, open, open, (path, flags, mode), PATH, int flags)
IO_WITH_64(OPENS_WITH_MODE, openat, openat, (at, path, flags, mode), int at, PATH, int flags)
OPENS(__open_2, open, (path, flags), PATH, int flags)
OPENS(__open64_2, open, (path, flags), PATH, int flags)
OPENS(__openat_2, openat, (at, path, flags), int at, PATH, int flags)
OPENS(__openat64_2, openat, (at, path, flags), int at, PATH, int flags)
IO_WITH_64(OPENS, creat, creat, (path, mode), PATH, mode_t mode)
IO_WITH_64(OPENS, mkstemp, mkstemp, (path), PATH)
IO_WITH_64(OPENS, mkostemp, mkostemp, (path, flags), PATH, int flags)

READS(read, read, size, (fd, buffer, size), BUFFER)
READS(__read_chk, read, size, (fd, buffer, size, room), BUFFER, size_t room)
IO_WITH_64(READS, pread, pread, size, (fd, buffer, size, at), BUFFER, off_t at)
READS(__pread_chk, pread, size, (fd, buffer, size, at, room), BUFFER, off_t at, size_t room)
READS(__pread64_chk, pread, size, (fd, buffer, size, at, room), BUFFER, off_t at, size_t room)
READS(readv, readv, 0, (fd, vector, count), VECTOR)
IO_WITH_64(READS, preadv, preadv, 0, (fd, vector, count, at), VECTOR, off_t at)
READS(preadv2, preadv2, 0, (fd, vector, count, at, flags), VECTOR, off_t at, int flags)
READS(preadv64v2, preadv2, 0, (fd, vector, count, at, flags), VECTOR, off_t at, int flags)

WRITES(write, write, size, (fd, buffer, size), BUFFER)
IO_WITH_64(WRITES, pwrite, pwrite, size, (fd, buffer, size, at), BUFFER, off_t at)
WRITES(writev, writev, 0, (fd, vector, count), VECTOR)
IO_WITH_64(WRITES, pwritev, pwritev, 0, (fd, vector, count, at), VECTOR, off_t at)
WRITES(pwritev2, pwritev2, 0, (fd, vector, count, at, flags), VECTOR, off_t at, int flags)
WRITES(pwritev64v2, pwritev2, 0, (fd, vector, count, at, flags), VECTOR, off_t at, int flags)
IO_WITH_64(COPIES, sendfile, sendfile, (fd, from, at, size), int fd, int from, off_t *at, size_t size)
COPIES(copy_file_range, copy_file_range, (from, from_at, fd, at, size, flags),
       int from, off_t *from_at, int fd, off_t *at, size_t size, unsigned flags)

IO_WITH_64(ON_DESCRIPTOR, lseek, lseek, off_t, (fd, by, whence), int fd, off_t by, int whence)
ON_DESCRIPTOR(fsync, fsync, int, (fd), int fd)
ON_DESCRIPTOR(fdatasync, fdatasync, int, (fd), int fd)
ON_DESCRIPTOR(flock, flock, int, (fd, operation), int fd, int operation)
IO_WITH_64(ON_DESCRIPTOR, ftruncate, ftruncate, int, (fd, size), int fd, off_t size)
IO_WITH_64(ON_DESCRIPTOR, fallocate, fallocate, int, (fd, mode, at, size), int fd, int mode, off_t at, off_t size)
IO_WITH_64(ON_DESCRIPTOR, posix_fallocate, posix_fallocate, int, (fd, at, size), int fd, off_t at, off_t size)

#if __GLIBC_PREREQ(2, 33)
IO_WITH_64(ON_DESCRIPTOR, fstat, fstat, int, (fd, status), int fd, void *status)
IO_WITH_64(ON_PATH, stat, stat, AT_FDCWD, (path, status), PATH, void *status)
IO_WITH_64(ON_PATH, lstat, lstat, AT_FDCWD, (path, status), PATH, void *status)
IO_WITH_64(ON_PATH, fstatat, fstatat, at, (at, path, status, flags), int at, PATH, void *status, int flags)
#endif
IO_WITH_64(ON_DESCRIPTOR, __fxstat, fstat, int, (layout, fd, status), int layout, int fd, void *status)
IO_WITH_64(ON_PATH, __xstat, stat, AT_FDCWD, (layout, path, status), int layout, PATH, void *status)
IO_WITH_64(ON_PATH, __lxstat, lstat, AT_FDCWD, (layout, path, status), int layout, PATH, void *status)
IO_WITH_64(ON_PATH, __fxstatat, fstatat, at, (layout, at, path, status, flags),
           int layout, int at, PATH, void *status, int flags)
ON_PATH(statx, statx, at, (at, path, flags, mask, status), int at, PATH, int flags, unsigned mask, void *status)
ON_PATH(access, access, AT_FDCWD, (path, mode), PATH, int mode)
ON_PATH(faccessat, faccessat, at, (at, path, mode, flags), int at, PATH, int mode, int flags)

IO_WITH_64(ON_PATH, truncate, truncate, AT_FDCWD, (path, size), PATH, off_t size)
ON_PATH(unlink, unlink, AT_FDCWD, (path), PATH)
ON_PATH(unlinkat, unlinkat, at, (at, path, flags), int at, PATH, int flags)
ON_PATH(remove, remove, AT_FDCWD, (path), PATH)
ON_PATH(rename, rename, AT_FDCWD, (path, to), PATH, const char *to)
ON_PATH(renameat, renameat, at, (at, path, to_at, to), int at, PATH, int to_at, const char *to)
ON_PATH(renameat2, renameat2, at, (at, path, to_at, to, flags), int at, PATH, int to_at, const char *to, unsigned flags)
ON_PATH(mkdir, mkdir, AT_FDCWD, (path, mode), PATH, mode_t mode)
ON_PATH(mkdirat, mkdirat, at, (at, path, mode), int at, PATH, mode_t mode)
ON_PATH(rmdir, rmdir, AT_FDCWD, (path), PATH)
/* clang-format on */

/* Forgotten before, since another thread may get the number at once. */
IO_WRAPPER(int, close, close, int fd)
{
    return IO_MEASURE(close, io_closing(fd), 0, (files_forget(fd), IO_REAL(close)(fd)),
                      io_end(io, 0, 0));
}

/* The other ways in which a descriptor ends are not measured. */
#define ENDS(symbol, forget, arguments, ...)                                                       \
    IO_WRAPPER(int, symbol, symbol, __VA_ARGS__)                                                   \
    {                                                                                              \
        int result = IO_REAL(symbol) arguments;                                                    \
                                                                                                   \
        forget;                                                                                    \
        return result;                                                                             \
    }

ENDS(dup2, files_forget(fd), (from, fd), int from, int fd)
ENDS(dup3, files_forget(fd), (from, fd, flags), int from, int fd, int flags)
ENDS(daemon, files_forget_from(0), (stays, keeps), int stays, int keeps)

#if __GLIBC_PREREQ(2, 34)
ENDS(close_range, files_forget_from(first), (first, last, flags), unsigned first, unsigned last,
     int flags)

IO_WRAPPER(void, closefrom, closefrom, int first)
{
    IO_REAL(closefrom)(first);
    files_forget_from(0);
}
#endif

IO_WRAPPER(int, closedir, closedir, DIR *directory)
{
    if (directory)
        files_forget(dirfd(directory));
    return IO_REAL(closedir)(directory);
}
