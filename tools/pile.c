#include "tools/pile.h"

#include <errno.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1024 * 1024 };

struct pile pile_new(gsize record_size)
{
    gsize room = BUFFER_BYTES / record_size * record_size;

    return (struct pile){g_malloc(room), record_size, .room = room, .fd = -1};
}

bool pile_clear(struct pile *pile, GError **error)
{
    g_free(pile->buffer);
    if (pile->fd >= 0)
        close(pile->fd);
    if (pile->error)
        g_propagate_error(error, pile->error);
    return !pile->error;
}

static bool check(struct pile *pile, ssize_t moved)
{
    if (moved >= 0 && (gsize)moved < pile->room)
        errno = ENOSPC;
    return moved == (ssize_t)pile->room ||
           fail_errno(&pile->error, "cannot use a temporary file in %s", g_get_tmp_dir());
}

void pile_store(struct pile *pile)
{
    pile->used = 0;
    if (pile->fd < 0 && !pile->error) {
        g_autofree char *path = NULL;

        pile->fd = g_file_open_tmp("taut-XXXXXX", &path, &pile->error);
        if (path)
            unlink(path);
    }
    if (!pile->error &&
        check(pile, pwrite(pile->fd, pile->buffer, pile->room, (off_t)pile->stored)))
        pile->stored += pile->room;
}

const void *pile_pop(struct pile *pile)
{
    if (!pile->used && pile->stored && !pile->error) {
        pile->stored -= pile->room;
        if (check(pile, pread(pile->fd, pile->buffer, pile->room, (off_t)pile->stored)))
            pile->used = pile->room;
    }
    if (!pile->used)
        return NULL;
    pile->used -= pile->record_size;
    return pile->buffer + pile->used;
}
