/* Reading the kernel's small text files without stdio, which would use the program's allocator. */
#ifndef TAUT_PROBES_SMALL_FILE_H
#define TAUT_PROBES_SMALL_FILE_H

#include <fcntl.h>
#include <stdbool.h>
#include <unistd.h>

/* As much as fits, with a NUL after it. */
static inline bool taut_small_file_read(const char *path, char *text, size_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);

    if (fd >= 0)
        close(fd);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

#endif
