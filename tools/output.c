#include "tools/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { BUFFER_BYTES = 256 * 1024, BUFFER_TO_HELD = 4 };

#define HIDDEN_ENDING ".part-XXXXXX"

static void begin(struct output *output, int fd, char *path)
{
    *output = (struct output){.fd = fd, .path = path, .buffer = g_malloc(BUFFER_BYTES)};
    output->at = output->buffer;
    output->end = output->buffer + BUFFER_BYTES;
}

bool output_open(struct output *output, const char *dir, const char *name, GError **error)
{
    g_autofree char *hidden_path = g_strdup_printf("%s/.%s" HIDDEN_ENDING, dir, name);
    int fd = g_mkstemp_full(hidden_path, O_WRONLY | O_CLOEXEC, 0666);

    if (fd < 0) {
        fail_errno(error, "cannot write %s/%s", dir, name);
        return false;
    }
    begin(output, fd, g_build_filename(dir, name, NULL));
    output->hidden_path = g_steal_pointer(&hidden_path);
    return true;
}

bool output_create(struct output *output, const char *path, GError **error)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

    if (fd < 0) {
        fail_errno(error, "cannot write %s", path);
        return false;
    }
    begin(output, fd, g_strdup(path));
    return true;
}

/* In pieces: for a larger one, the kernel has to find and clear huge pages. */
int output_pwrite(int fd, const void *bytes, gsize size, guint64 offset)
{
    for (gsize done = 0; done < size;) {
        ssize_t written = pwrite(fd, (const guint8 *)bytes + done, MIN(size - done, BUFFER_BYTES),
                                 (off_t)(offset + done));

        if (written >= 0)
            done += (gsize)written;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

static void write_at(struct output *output, const void *bytes, gsize size, guint64 offset)
{
    if (!output->cause)
        output->cause = output_pwrite(output->fd, bytes, size, offset);
}

static void resize(struct output *output, gsize room)
{
    gsize used = (gsize)(output->at - output->buffer);

    if (room <= (gsize)(output->end - output->buffer))
        return;
    output->buffer = g_realloc(output->buffer, room);
    output->at = output->buffer + used;
    output->end = output->buffer + room;
}

void output_make_room(struct output *output, gsize size)
{
    gsize used = (gsize)(output->at - output->buffer), kept = MIN(used, output->held_back);

    write_at(output, output->buffer, used - kept, output->flushed);
    output->flushed += used - kept;
    memmove(output->buffer, output->at - kept, kept);
    output->at = output->buffer + kept;
    resize(output, kept + size);
}

void output_hold_back(struct output *output, gsize size)
{
    output->held_back = size;
    resize(output, BUFFER_TO_HELD * size);
}

void output_write(struct output *output, const void *bytes, gsize size)
{
    output->at = mempcpy(output_room(output, size), bytes, size);
}

void output_printf(struct output *output, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    output_write(output, text, strlen(text));
}

void output_absorb(struct output *output, const char *path)
{
    output->held_back = 0;
    output_make_room(output, 0);
    if (output->cause)
        return;

    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t sent = -1;

    if (fd >= 0 && lseek(output->fd, (off_t)output->flushed, SEEK_SET) >= 0)
        while ((sent = sendfile(output->fd, fd, NULL, 1 << 30)) > 0)
            output->flushed += (guint64)sent;
    if (sent < 0)
        output->cause = errno;
    if (fd >= 0)
        close(fd);
    unlink(path);
}

void output_patch(struct output *output, guint64 offset, const void *bytes, gsize size)
{
    gsize on_disk = offset < output->flushed ? MIN(size, output->flushed - offset) : 0;

    write_at(output, bytes, on_disk, offset);
    if (on_disk < size)
        memcpy(output->buffer + (offset + on_disk - output->flushed),
               (const guint8 *)bytes + on_disk, size - on_disk);
}

void output_discard(struct output *output)
{
    if (output->fd >= 0)
        close(output->fd);
    if (output->hidden_path)
        unlink(output->hidden_path);
    g_free(output->hidden_path);
    g_free(output->path);
    g_free(output->buffer);
}

/* Those of writers that were killed; one that is still at work would only repeat ours. */
static void remove_other_attempts(const struct output *output)
{
    g_autofree char *dir = g_path_get_dirname(output->hidden_path);
    g_autofree char *prefix = g_path_get_basename(output->hidden_path);
    g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
    const char *name;

    strrchr(prefix, '-')[1] = '\0';
    while (listing && (name = g_dir_read_name(listing))) {
        g_autofree char *path = g_build_filename(dir, name, NULL);

        if (g_str_has_prefix(name, prefix))
            unlink(path);
    }
}

static void settle(struct output *output)
{
    output->held_back = 0;
    output_make_room(output, 0);
    if (close(output->fd) != 0 && !output->cause)
        output->cause = errno;
    output->fd = -1;
}

static bool conclude(struct output *output, GError **error)
{
    bool is_written = !output->cause;

    errno = output->cause;
    if (!is_written)
        fail_errno(error, "cannot write %s", output->path);
    output_discard(output);
    return is_written;
}

bool output_close(struct output *output, GError **error)
{
    settle(output);
    return conclude(output, error);
}

bool output_publish(struct output *output, GError **error)
{
    settle(output);
    if (!output->cause && rename(output->hidden_path, output->path) != 0)
        output->cause = errno == ENOENT && access(output->path, F_OK) == 0 ? 0 : errno;

    if (!output->cause)
        remove_other_attempts(output);
    return conclude(output, error);
}

bool output_text(const char *dir, const char *name, const char *text, GError **error)
{
    struct output output = {0};

    if (!output_open(&output, dir, name, error))
        return false;
    output_write(&output, text, strlen(text));
    return output_publish(&output, error);
}
