#include "tools/export/tau_profile/paths.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tools/read/tau/profile_sheet.h"

enum { ARROW_BYTES = sizeof TAU_ARROW - 1 };

static const struct tau_step *step_at(const GArray *steps, guint32 index)
{
    return &g_array_index(steps, struct tau_step, index);
}

struct tau_path tau_path_extend(GArray *steps, struct tau_path path, const char *text)
{
    struct tau_step step = {text, (guint32)strlen(text), path.length ? path.last : steps->len};

    g_array_append_val(steps, step);
    return (struct tau_path){steps->len - 1, path.length + 1};
}

struct tau_path tau_path_within(const GArray *steps, guint32 last, guint64 length, gsize bytes)
{
    struct tau_path path = {last, 1};
    gsize taken = step_at(steps, last)->bytes;

    for (guint32 at = last; step_at(steps, at)->above != at && path.length < length;
         path.length++) {
        at = step_at(steps, at)->above;
        if (taken + step_at(steps, at)->bytes > bytes)
            break;
        taken += step_at(steps, at)->bytes + ARROW_BYTES;
    }
    return path;
}

void tau_path_spell(const GArray *steps, struct tau_path path, GString *text)
{
    gsize end = text->len;

    for (guint32 at = path.last, i = 0; i < path.length; at = step_at(steps, at)->above, i++)
        end += step_at(steps, at)->bytes + (i ? ARROW_BYTES : 0);

    char *out = g_string_set_size(text, end)->str + end;

    for (guint32 at = path.last, i = 0; i < path.length; at = step_at(steps, at)->above, i++) {
        const struct tau_step *step = step_at(steps, at);

        if (i)
            out = memcpy(out - ARROW_BYTES, TAU_ARROW, ARROW_BYTES);
        out = memcpy(out - step->bytes, step->text, step->bytes);
    }
}

struct entry {
    XXH128_hash_t digest;
    guint number;
};

static guint hash_entry(gconstpointer entry)
{
    return (guint)((const struct entry *)entry)->digest.low64;
}

static gboolean is_same_entry(gconstpointer a, gconstpointer b)
{
    return XXH128_isEqual(((const struct entry *)a)->digest, ((const struct entry *)b)->digest);
}

GHashTable *tau_roll_new(void)
{
    return g_hash_table_new_full(hash_entry, is_same_entry, g_free, NULL);
}

guint tau_roll_number(GHashTable *roll, const GString *text)
{
    struct entry wanted = {XXH3_128bits(text->str, text->len), g_hash_table_size(roll)};
    const struct entry *known = g_hash_table_lookup(roll, &wanted);

    if (known)
        return known->number;
    g_hash_table_add(roll, g_memdup(&wanted, sizeof wanted));
    return wanted.number;
}
