#include "runtime/record/node_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "runtime/record/apart.h"
#include "runtime/record/mapping.h"

enum {
    RANK_SLOTS = 1023,
    MAX_PARTS = 4,
    JOIN_ATTEMPTS = 1000,
    FIRST_PRIVATE_FD = 256, /* above those that scripts and Fortran units name by number */
    OWN_POSITION = 0x7a075eed,
    ABANDONED = -(1 << 30),
};

struct taut_node_state {
    _Atomic uint64_t end;
    _Atomic int32_t users;
    _Atomic bool is_closing;
    struct taut_rank_usage ranks[RANK_SLOTS];
};

static int check_length(int length)
{
    if (length >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return -1;
    }
    return 0;
}

int taut_node_file_path(char path[PATH_MAX], const char *dir, const char *part)
{
    const char separator[] = {part && *part ? TAUT_PART_SEPARATOR : '\0', '\0'};
    struct utsname host;

    uname(&host);
    return check_length(snprintf(path, PATH_MAX, "%s/record/%s%s%s" TAUT_RAW_SUFFIX, dir,
                                 host.nodename, separator, part ? part : ""));
}

static int state_path(char path[PATH_MAX], const char *live)
{
    return check_length(snprintf(path, PATH_MAX, "%s/" TAUT_LIVE_NODE_NAME, live));
}

/* The last user may be removing the counter and the directory just now, so try again. */
static struct taut_node_state *join(const char *live)
{
    char path[PATH_MAX];

    if (state_path(path, live) != 0)
        return NULL;
    for (int attempt = 0; attempt < JOIN_ATTEMPTS; attempt++) {
        struct taut_node_state *state =
            taut_live_directory_make(live) == 0 ? taut_map_file(path, sizeof *state) : NULL;

        if (state && atomic_fetch_add(&state->users, 1) >= 0)
            return state;
        if (state) {
            munmap(state, sizeof *state);
            errno = EBUSY;
        } else if (errno != ENOENT) {
            break;
        }
        sched_yield();
    }
    return NULL;
}

static int open_to_write(const char *path, int flags)
{
    return open(path, flags | O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0666);
}

static int open_marked(const char *path, int flags)
{
    int low = open_to_write(path, flags);
    int fd = low < 0 ? -1 : fcntl(low, F_DUPFD_CLOEXEC, FIRST_PRIVATE_FD);

    if (fd >= 0)
        close(low);
    else
        fd = low;
    if (fd >= 0)
        lseek(fd, OWN_POSITION, SEEK_SET);
    return fd;
}

/*
 * The program may have closed our descriptor and reused its number. The file position, which
 * pwrite leaves alone, tells; fstat would cost a round trip on a network file system. Returns -1 if
 * the file is to be opened apart: a program that runs meanwhile would notice it being opened again.
 */
static int descriptor(struct taut_node_file *file)
{
    int fd = file->fd;

    if (taut_is_background)
        return -1;
    if (lseek(fd, 0, SEEK_CUR) != OWN_POSITION)
        file->fd = fd = taut_has_threads ? -1 : open_marked(file->path, 0);
    return fd;
}

static bool is_packed(const char *raw_path)
{
    char path[PATH_MAX + sizeof TAUT_PACKED_SUFFIX];

    snprintf(path, sizeof path, "%.*s" TAUT_PACKED_SUFFIX,
             (int)(strlen(raw_path) - strlen(TAUT_RAW_SUFFIX)), raw_path);
    return access(path, F_OK) == 0;
}

/* Goes on with `file->fd` if that is open. */
static int open_or_begin(struct taut_node_file *file, const char *live)
{
    struct stat status;
    uint64_t unset = 0;

    file->shared = join(live);
    if (!file->shared) {
        int cause = errno;

        if (file->fd >= 0)
            close(file->fd);
        file->trouble = TAUT_TROUBLE_LIVE;
        errno = cause;
        return -1;
    }
    if (file->fd < 0)
        file->fd = open_marked(file->path, O_CREAT);
    if (file->fd >= 0 ? fstat(file->fd, &status) != 0
                      : errno != EMFILE || stat(file->path, &status) != 0) {
        int cause = errno;

        taut_node_file_close(file);
        errno = cause;
        return -1;
    }
    /* A new counter starts after what earlier processes wrote. */
    atomic_compare_exchange_strong(&file->shared->end, &unset,
                                   ((uint64_t)status.st_size + TAUT_BLOCK_ALIGNMENT - 1) &
                                       ~(uint64_t)(TAUT_BLOCK_ALIGNMENT - 1));
    return 0;
}

int taut_node_file_open(struct taut_node_file *file, const char *dir, const char *live,
                        const char *part)
{
    *file = (struct taut_node_file){.fd = -1, .trouble = TAUT_TROUBLE_RECORD};
    return taut_node_file_path(file->path, dir, part) == 0 ? open_or_begin(file, live) : -1;
}

/* The packed file appears before the raw one goes, so looking in this order cannot miss both. */
int taut_node_file_join(struct taut_node_file *file, const char *dir, const char *live,
                        const char *part)
{
    file->shared = NULL;
    file->trouble = TAUT_TROUBLE_RECORD;
    if (taut_node_file_path(file->path, dir, part) != 0)
        return -1;
    file->fd = open_marked(file->path, 0);
    return file->fd < 0 && is_packed(file->path) ? -1 : open_or_begin(file, live);
}

void taut_node_file_announce_end(struct taut_node_file *file)
{
    file->shared->is_closing = true;
}

bool taut_node_file_has_ended(const struct taut_node_file *file)
{
    int cause = errno;
    bool has_ended = (file->shared && file->shared->is_closing) ||
                     (access(file->path, F_OK) != 0 && is_packed(file->path));

    errno = cause;
    return has_ended;
}

void taut_node_file_close(struct taut_node_file *file)
{
    atomic_fetch_sub(&file->shared->users, 1);
    munmap(file->shared, sizeof *file->shared);
    if (file->fd >= 0)
        close(file->fd);
    file->shared = NULL;
}

bool taut_node_file_leave(struct taut_node_file *file, const char *live)
{
    char path[PATH_MAX];
    int32_t none = 0;

    atomic_fetch_sub(&file->shared->users, 1);
    if (!atomic_compare_exchange_strong(&file->shared->users, &none, ABANDONED))
        return false;
    if (state_path(path, live) == 0 && unlink(path) == 0)
        return true;
    /* The process may have given up the right to, and others would wait for it in vain. */
    file->shared->users = 0;
    return false;
}

struct taut_slot taut_node_file_reserve(struct taut_node_file *file, uint32_t span)
{
    return (struct taut_slot){atomic_fetch_add(&file->shared->end, span), span};
}

static int write_fully(int fd, struct iovec *parts, int count, uint64_t offset)
{
    while (count > 0) {
        ssize_t written = pwritev(fd, parts, count, (off_t)offset);

        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return -1;
        offset += (uint64_t)written;
        for (; count > 0 && (size_t)written >= parts->iov_len; parts++, count--)
            written -= (ssize_t)parts->iov_len;
        if (count > 0) {
            parts->iov_base = (char *)parts->iov_base + written;
            parts->iov_len -= (size_t)written;
        }
    }
    return 0;
}

struct writing {
    const char *path;
    struct iovec *parts;
    int count;
    uint64_t offset;
};

static bool open_and_write(void *data)
{
    const struct writing *writing = data;
    int fd = open_to_write(writing->path, 0);

    if (fd < 0)
        return false;

    bool is_written = write_fully(fd, writing->parts, writing->count, writing->offset) == 0;

    return close(fd) == 0 && is_written;
}

int taut_node_file_write(struct taut_node_file *file, struct taut_slot *slot,
                         struct taut_block block, const struct iovec *payload, int parts)
{
    struct iovec whole[1 + MAX_PARTS] = {{&block, sizeof block}};
    struct taut_slot place;
    size_t length = 0;

    for (int i = 0; i < parts; i++) {
        whole[1 + i] = payload[i];
        length += payload[i].iov_len;
    }
    if (slot && slot->span < taut_block_span(length))
        *slot = taut_node_file_reserve(file, taut_block_span(2 * length));
    place = slot ? *slot : taut_node_file_reserve(file, taut_block_span(length));
    if (taut_check_file_size(place.offset + place.span) != 0)
        return -1;
    block.span = place.span;
    taut_block_seal(&block, payload, parts);

    int fd = descriptor(file);

    if (fd >= 0)
        return write_fully(fd, whole, 1 + parts, place.offset);
    return taut_apart(open_and_write, &(struct writing){file->path, whole, 1 + parts, place.offset})
               ? 0
               : -1;
}

struct taut_rank_usage *taut_node_file_usage(struct taut_node_file *file, int32_t rank)
{
    uint32_t key = (uint32_t)rank + 2, at = key % RANK_SLOTS;

    /* On a node with more ranks than slots, the extra ones share a budget. */
    for (int tried = 0; tried < RANK_SLOTS; tried++, at = (at + 1) % RANK_SLOTS) {
        uint32_t found = 0;

        if (atomic_compare_exchange_strong(&file->shared->ranks[at].key, &found, key) ||
            found == key)
            break;
    }
    return &file->shared->ranks[at];
}
