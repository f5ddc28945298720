/*
 * Call paths are too long and too many to be kept as text. They are kept as steps, spelled one at a
 * time, and told apart by their digests.
 */
#ifndef TAUT_EXPORT_TAU_PROFILE_PATHS_H
#define TAUT_EXPORT_TAU_PROFILE_PATHS_H

#include <glib.h>

struct tau_step {
    const char *text; /* not its own */
    guint32 bytes;
    guint32 above; /* an earlier step */
};

/* So many steps, up from the last. */
struct tau_path {
    guint32 last, length;
};

/* Adds to an array of struct tau_step. Returns `path` with that at its end. */
struct tau_path tau_path_extend(GArray *steps, struct tau_path path, const char *text);

/* The most steps up from `last`, to `length`, whose text has about `bytes` at most. */
struct tau_path tau_path_within(const GArray *steps, guint32 last, guint64 length, gsize bytes);

/* Appends it, with arrows between the steps. */
void tau_path_spell(const GArray *steps, struct tau_path path, GString *text);

/* A roll numbers texts from 0, as they come. It keeps 128 bits of each. */
GHashTable *tau_roll_new(void);

/* A new text gets the roll's former size. */
guint tau_roll_number(GHashTable *roll, const GString *text);

#endif
