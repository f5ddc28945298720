/*
 * The table of keys. A new setting is a field of struct experiment, a row in keys.c and a row in
 * docs/templates.md.
 */
#ifndef TAUT_EXPERIMENT_KEYS_H
#define TAUT_EXPERIMENT_KEYS_H

#include "tools/experiment/experiment.h"
#include "tools/experiment/value.h"

/* Where a key may appear. */
enum key_scope {
    KEY_IN_TEMPLATE = 1 << 0,
    KEY_IN_SPEC = 1 << 1,
    KEY_IN_SITE_FILE = 1 << 2,
    KEY_IN_SITE_DEFAULTS = 1 << 3,
    KEY_IN_SITE_LIMITS = 1 << 4, /* quantities only */
    KEY_IN_SETTINGS = 1 << 5,    /* has a field and a built-in value */
};

struct key {
    const char *name;
    const struct value_type *type;
    unsigned scopes;
    const char *meaning;
    size_t offset;
    const char *built_in;
};

/* The next key that is in all of `scopes`. The walk starts from NULL and ends with it. */
const struct key *keys_next(const struct key *previous, unsigned scopes);

/* The key of `scope` that `typed` spells. */
const struct key *keys_choose(const char *typed, enum key_scope scope, GError **error);

void *key_field(const struct key *key, const struct experiment *experiment);

#endif
