#include "runtime/probes/io/module/files.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/names.h"
#include "runtime/record/block.h"

enum { MAX_FILES = 10000, CELLS = 1 << 15 };

_Atomic uint16_t files_by_descriptor[FILES_DESCRIPTORS];

static _Atomic unsigned descriptors_end; /* none is known from here on */

/* A path's hash, with the number of its name in the low 16 bits. */
static _Atomic uint64_t listed[CELLS];
static _Atomic unsigned listed_count;

static const struct {
    const char *prefix, *name;
} unlisted[] = {
    {"pipe:", "(pipes)"},        {"socket:", "(sockets)"},    {"/dev/pts/", "(terminals)"},
    {"/dev/tty", "(terminals)"}, {"anon_inode:", "(events)"}, {"/memfd:", "(memory files)"},
};

uint32_t files_of_failure(void)
{
    return taut_name(TAUT_GROUP_FILE, "(failed calls)");
}

uint32_t files_beyond_limit(void)
{
    taut_process_note("a process used more files than can be listed (%d at most): the calls and "
                      "bytes of the rest are under \"(more files)\"",
                      MAX_FILES);
    return taut_name(TAUT_GROUP_FILE, "(more files)");
}

static uint32_t unknown_file(void)
{
    return taut_name(TAUT_GROUP_FILE, "(unknown files)");
}

static uint32_t number_of(const char *path)
{
    for (size_t i = 0; i < sizeof unlisted / sizeof *unlisted; i++)
        if (strncmp(path, unlisted[i].prefix, strlen(unlisted[i].prefix)) == 0)
            return taut_name(TAUT_GROUP_FILE, unlisted[i].name);

    uint64_t hash = taut_hash(path, strlen(path), 0) >> 16;

    for (uint64_t at = hash;; at++) {
        uint64_t found = listed[at % CELLS];

        if (!found && listed_count >= MAX_FILES)
            return files_beyond_limit();
        if (!found) {
            uint32_t number = taut_name(TAUT_GROUP_FILE, path);

            if (atomic_compare_exchange_strong(&listed[at % CELLS], &found, hash << 16 | number)) {
                listed_count++;
                return number;
            }
        }
        if (found >> 16 == hash)
            return (uint16_t)found;
    }
}

/* Returns its length, or 0. */
static size_t read_path(int descriptor, char path[PATH_MAX])
{
    static const char deleted[] = " (deleted)";
    char link[48];

    snprintf(link, sizeof link, "/proc/thread-self/fd/%d", descriptor);

    ssize_t length = readlink(link, path, PATH_MAX - 1), mark = sizeof deleted - 1;

    if (length > mark && memcmp(path + length - mark, deleted, mark) == 0)
        length -= mark;
    length = length < 0 ? 0 : length;
    path[length] = '\0';
    return (size_t)length;
}

static void remember(unsigned descriptor, uint32_t file)
{
    unsigned end = descriptors_end;

    if (descriptor >= FILES_DESCRIPTORS)
        return;
    while (end <= descriptor &&
           !atomic_compare_exchange_weak(&descriptors_end, &end, descriptor + 1))
        continue;
    files_by_descriptor[descriptor] = (uint16_t)file;
}

static uint32_t look_up(int descriptor)
{
    TAUT_AS_GUEST;
    char path[PATH_MAX];

    if (fcntl(descriptor, F_GETFD) < 0)
        return files_of_failure();

    uint32_t file = read_path(descriptor, path) ? number_of(path) : unknown_file();

    remember((unsigned)descriptor, file);
    return file;
}

uint32_t files_look_up(int descriptor)
{
    return TAUT_ON_OWN_STACK(look_up, descriptor);
}

/* Where the last name in a path begins; at its end if that is "." or "..". */
static size_t find_last_name(const char *path, size_t length)
{
    const char *slash = memrchr(path, '/', length), *name = slash ? slash + 1 : path;
    size_t size = length - (size_t)(name - path);

    return size <= 2 && strspn(name, ".") == size ? length : length - size;
}

/* The kernel names the folder, so that a file has one name however it was reached. */
static uint32_t look_up_at(int directory, const char *path)
{
    TAUT_AS_GUEST;
    char whole[PATH_MAX + NAME_MAX + 2];
    size_t length = path ? strnlen(path, PATH_MAX - 1) : 0;

    if (!length && directory != AT_FDCWD)
        return files_known(directory) ?: files_look_up(directory);
    while (length > 1 && path[length - 1] == '/')
        length--;

    size_t name_at = length ? find_last_name(path, length) : 0;

    snprintf(whole, sizeof whole, "%.*s", name_at ? (int)name_at : 1, name_at ? path : ".");

    int folder = (int)syscall(SYS_openat, directory, whole, O_PATH | O_CLOEXEC);

    if (folder < 0)
        return unknown_file();

    size_t end = read_path(folder, whole);

    syscall(SYS_close, folder);
    if (end && name_at < length)
        snprintf(whole + end, sizeof whole - end, "%s%.*s", end > 1 ? "/" : "",
                 (int)(length - name_at), path + name_at);
    return end ? number_of(whole) : unknown_file();
}

uint32_t files_at(int directory, const char *path)
{
    return TAUT_ON_OWN_STACK(look_up_at, directory, path);
}

void files_forget(int descriptor)
{
    if (files_known(descriptor))
        files_by_descriptor[descriptor] = 0;
}

void files_forget_from(unsigned first)
{
    for (unsigned descriptor = first; descriptor < descriptors_end; descriptor++)
        files_forget((int)descriptor);
}
