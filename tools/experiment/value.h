/* The types of the keys' values: how each is read, shown and stored in a field. */
#ifndef TAUT_EXPERIMENT_VALUE_H
#define TAUT_EXPERIMENT_VALUE_H

#include "tools/experiment/quantity.h"

enum value_kind {
    VALUE_BOOLEAN,  /* bool */
    VALUE_CHOICE,   /* guint64: 0, 1 or TAUT_SETTING_AUTO */
    VALUE_QUANTITY, /* guint64; the kinds after it are allocated */
    VALUE_TEXT,     /* char * */
    VALUE_PATH,     /* char *: absolute, or empty */
    VALUE_RANKS,    /* char * */
    VALUE_NAMES,    /* GStrv */
    VALUE_MAP,      /* not stored through this interface */
};

struct value_type {
    enum value_kind kind;
    const char *syntax; /* for people */
    const struct quantity *quantity;
};

extern const struct value_type value_boolean, value_choice, value_size, value_count, value_time,
    value_time_or_auto, value_delay, value_text, value_directory, value_ranks, value_formats,
    value_path, value_names, value_domains, value_map;

/* Whether YAML may give the value as a list, whose items are then joined by '+'. */
bool value_is_list(const struct value_type *type);

/* Replaces `field`, or fails and leaves it. If `formats` is NULL, any format's name is valid. */
bool value_parse(const struct value_type *type, const char *text, const char *const *formats,
                 void *field, GError **error);
char *value_show(const struct value_type *type, const void *field);

/* The same pair for the flat settings, before escaping. */
bool value_parse_flat(const struct value_type *type, const char *text, void *field, GError **error);
char *value_show_flat(const struct value_type *type, const void *field);

void value_clear(const struct value_type *type, void *field);

#endif
