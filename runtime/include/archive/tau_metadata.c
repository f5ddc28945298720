/* TAU's structured metadata, recorded as one fact for each leaf: "mesh.sizes[2]". */
#include <stdarg.h>

#include "runtime/include/taut/TAU.h"

/* A key that outgrows this is cut, and what lies deeper is left out: a value may hold itself. */
enum { KEY_BYTES = 1024, MAX_DEPTH = 8 };

struct member {
    struct member *next;
    const Tau_metadata_value_t *value;
    char step[]; /* ".key" or "[index]" */
};

/* As in TAU, these are never freed. */
struct taut_tau_datum {
    struct member *members;
    char text[];
};

Tau_metadata_value_t *taut_tau_datum(const char *format, ...)
{
    char text[4 * KEY_BYTES];
    va_list arguments;

    if (!taut_is_measuring())
        return NULL;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    Tau_metadata_value_t *datum = calloc(1, sizeof *datum + strlen(text) + 1);

    if (datum)
        memcpy(datum->text, text, strlen(text) + 1);
    return datum;
}

void taut_tau_put(Tau_metadata_value_t *whole, const char *key, int index,
                  const Tau_metadata_value_t *value)
{
    char step[KEY_BYTES];

    if (!whole || !value)
        return;
    if (key)
        snprintf(step, sizeof step, ".%s", key);
    else
        snprintf(step, sizeof step, "[%d]", index);

    struct member *added = calloc(1, sizeof *added + strlen(step) + 1), **end = &whole->members;

    if (!added)
        return;
    added->value = value;
    memcpy(added->step, step, strlen(step) + 1);
    while (*end)
        end = &(*end)->next;
    *end = added;
}

/* NOLINTNEXTLINE(misc-no-recursion): to MAX_DEPTH */
static void record(char key[KEY_BYTES], const Tau_metadata_value_t *value, int depth)
{
    size_t length = strlen(key);

    if (!value->members)
        taut_metadata(key, value->text);
    for (const struct member *each = value->members; each && depth < MAX_DEPTH; each = each->next) {
        snprintf(key + length, KEY_BYTES - length, "%s", each->step);
        record(key, each->value, depth + 1);
    }
}

void taut_tau_structured(const char *name, const Tau_metadata_value_t *value)
{
    char key[KEY_BYTES];

    if (!name || !value)
        return;
    snprintf(key, sizeof key, "%s", name);
    record(key, value, 0);
}
