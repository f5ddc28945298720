/* The summary of a subtree, which Jumpshot draws in its place until the user zooms in. */
#ifndef TAUT_EXPORT_SLOG2_PREVIEW_H
#define TAUT_EXPORT_SLOG2_PREVIEW_H

#include "tools/export/slog2/drawable.h"

struct preview;

/* Of an array of struct drawable, and of what the children's previews stand for. */
struct preview *preview_new(const GArray *drawables, struct preview *const *children, guint count);
void preview_free(struct preview *preview);

/* Keeps the `most` weightiest combinations of lines and category. False if there were no more. */
bool preview_trim(struct preview *preview, guint most);

/* Makes the shadows, after any trimming. Returns the bytes that preview_write will write. */
gsize preview_settle(struct preview *preview);

void preview_write(const struct preview *preview, struct output *output);

#endif
