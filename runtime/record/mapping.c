#include "runtime/record/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/record/apart.h"

int taut_live_directory_make(const char *live)
{
    struct stat status;

    if ((mkdir(live, 0700) != 0 && errno != EEXIST) || lstat(live, &status) != 0)
        return -1;
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || status.st_mode & 022) {
        errno = EPERM;
        return -1;
    }
    return 0;
}

int taut_check_file_size(uint64_t size)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
        errno = EFBIG;
        return -1;
    }
    return 0;
}

struct request {
    const char *path;
    size_t size;
    void *address;
};

static bool map_file(void *data)
{
    struct request *request = data;
    int fd = open(request->path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600), cause;

    if (fd < 0)
        return false;
    do
        cause = posix_fallocate(fd, 0, (off_t)request->size);
    while (cause == EINTR);
    if (cause == 0) {
        flock(fd, LOCK_SH | LOCK_NB); /* lasts as long as the mapping */
        request->address = mmap(NULL, request->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        cause = errno;
    }
    close(fd);
    errno = cause;
    return request->address != MAP_FAILED;
}

void *taut_map_file(const char *path, size_t size)
{
    struct request request = {path, size, MAP_FAILED};

    return taut_check_file_size(size) == 0 && taut_apart(map_file, &request) ? request.address
                                                                             : NULL;
}

static bool is_locked(void *path)
{
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

    if (fd < 0)
        return false;

    bool result = flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;

    close(fd);
    return result;
}

bool taut_file_is_mapped(const char *path)
{
    return taut_apart(is_locked, (void *)path);
}

void *taut_map_memory(size_t size)
{
    void *address = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    return address == MAP_FAILED ? NULL : address;
}
