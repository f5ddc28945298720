/* A hidden folder in which a format's files are written, so that none is ever seen half done. */
#ifndef TAUT_EXPORT_STAGE_H
#define TAUT_EXPORT_STAGE_H

#include "tools/error.h"

struct stage {
    char *path;
    int lock;
};

bool stage_create(struct stage *stage, const char *dir, const char *format, GError **error);

/*
 * Moves each file to the same place under `dir`, after removing those that match the globs in
 * `stale` there, unless that is NULL. Other files in the folders that it fills are left alone.
 */
bool stage_publish(const struct stage *stage, const char *dir, const char *stale, GError **error);

/* `with_abandoned` also removes the stages of this format that killed writers left. */
void stage_remove(struct stage *stage, bool with_abandoned);

#endif
