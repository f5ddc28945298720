#include "runtime/record/small_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "runtime/record/apart.h"

struct request {
    const char *path;
    char *text;
    size_t size;
};

static bool read_file(void *data)
{
    const struct request *request = data;
    int fd = open(request->path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? -1 : read(fd, request->text, request->size - 1);

    if (fd >= 0)
        close(fd);
    request->text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

bool taut_small_file_read(const char *path, char *text, size_t size)
{
    *text = '\0';
    return taut_apart(read_file, &(struct request){path, text, size});
}
