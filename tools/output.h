/* A file that appears whole or not at all: written under a hidden name, published by rename. */
#ifndef TAUT_TOOLS_OUTPUT_H
#define TAUT_TOOLS_OUTPUT_H

#include "tools/error.h"

/* A failed write is remembered and reported by output_publish, so writers need not check. */
struct output {
    guint8 *at, *end, *buffer;
    guint64 flushed;
    gsize held_back;
    int fd, cause;
    char *path, *hidden_path;
};

bool output_open(struct output *output, const char *dir, const char *name, GError **error);

/* The same for a file in a folder that is itself hidden, which output_close ends. */
bool output_create(struct output *output, const char *path, GError **error);
bool output_close(struct output *output, GError **error);

/* Each ends the output's life. */
bool output_publish(struct output *output, GError **error);
void output_discard(struct output *output);

/* Writes all of it to any file. Returns 0, or the errno. */
int output_pwrite(int fd, const void *bytes, gsize size, guint64 offset);

void output_make_room(struct output *output, gsize size);

/* Where to write up to `size` bytes; then set `at` to their end. */
static inline guint8 *output_room(struct output *output, gsize size)
{
    if (G_UNLIKELY((gsize)(output->end - output->at) < size))
        output_make_room(output, size);
    return output->at;
}

static inline guint64 output_offset(const struct output *output)
{
    return output->flushed + (guint64)(output->at - output->buffer);
}

void output_write(struct output *output, const void *bytes, gsize size);
void output_printf(struct output *output, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds all of another file, which is then removed. */
void output_absorb(struct output *output, const char *path);

/* Keeps the latest `size` bytes in memory, where a patch costs no system call. */
void output_hold_back(struct output *output, gsize size);

/* Changes bytes that were written earlier. */
void output_patch(struct output *output, guint64 offset, const void *bytes, gsize size);

/* The three steps for a file that is one text. */
bool output_text(const char *dir, const char *name, const char *text, GError **error);

#endif
