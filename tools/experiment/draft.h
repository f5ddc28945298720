/* An experiment in the making: layers of settings are applied to it, and the later wins. */
#ifndef TAUT_EXPERIMENT_DRAFT_H
#define TAUT_EXPERIMENT_DRAFT_H

#include "tools/experiment/document.h"
#include "tools/experiment/keys.h"

struct draft {
    struct experiment *experiment;
    const char *const *formats; /* the valid names */
    GHashTable *origins;        /* a key's name, or env.NAME, to the layer and place that set it */
};

struct draft *draft_new(const char *const *formats);
void draft_free(struct draft *draft);
typedef struct draft Draft;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

/* NULL if the value is still the built-in one. */
const char *draft_origin(const struct draft *draft, const char *name);
void draft_set_origin(struct draft *draft, const char *name, const char *origin);

/*
 * Applies a map from a file. Keys that have no field, such as `extends`, are only checked, and are
 * the caller's to act on. `map` may be NULL or empty.
 */
bool draft_apply_map(struct draft *draft, const struct document_node *map, enum key_scope scope,
                     GError **error);

/* Applies a SPEC's `key=value` items. */
bool draft_apply_items(struct draft *draft, char *const *items, GError **error);

#endif
