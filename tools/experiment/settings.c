/* An experiment as flat settings, and back. */
#include <string.h>

#include "tools/experiment/keys.h"
#include "tools/experiment/variables.h"

static void append_item(GString *settings, const char *prefix, const char *name, const char *value)
{
    g_string_append_printf(settings, "%s%s%s=", settings->len ? ";" : "", prefix, name);
    g_string_append_uri_escaped(settings, value, "/+", FALSE);
}

char *experiment_to_settings(const struct experiment *experiment)
{
    GString *settings = g_string_new(NULL);
    g_autoptr(GList) variables = variables_names(experiment);

    for (const struct key *key = NULL; (key = keys_next(key, KEY_IN_SETTINGS));) {
        g_autofree char *value = value_show_flat(key->type, key_field(key, experiment));

        append_item(settings, "", key->name, value);
    }
    for (const GList *name = variables; name; name = name->next)
        append_item(settings, VARIABLE_PREFIX, name->data,
                    g_hash_table_lookup(experiment->env, name->data));
    return g_string_free(settings, FALSE);
}

static bool read_item(struct experiment *experiment, const char *item, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(item, "=", 2);
    g_autofree char *value = g_uri_unescape_string(parts[1], NULL);

    if (!value)
        return fail(error, "expected key=value, with %%XX escapes");
    if (g_str_has_prefix(parts[0], VARIABLE_PREFIX))
        return variables_set(experiment, parts[0] + strlen(VARIABLE_PREFIX), value, error);

    const struct key *key = keys_choose(parts[0], KEY_IN_SETTINGS, NULL);

    /* The runtime knows only the exact spelling, and both must see the same experiment. */
    if (!key || !g_str_equal(key->name, parts[0]))
        return true;
    return value_parse_flat(key->type, value, key_field(key, experiment), error);
}

struct experiment *experiment_from_settings(const char *settings, GError **error)
{
    if (strlen(settings) > EXPERIMENT_SETTINGS_MAX) {
        fail(error, "the settings are longer than %d KiB", EXPERIMENT_SETTINGS_MAX / 1024);
        return NULL;
    }

    g_autoptr(Experiment) experiment = experiment_new();
    g_auto(GStrv) items = g_strsplit(settings, ";", -1);

    for (char **item = items; *item; item++) {
        if (**item && !read_item(experiment, *item, error)) {
            g_prefix_error(error, "bad setting '%.80s': ", *item);
            return NULL;
        }
    }
    return g_steal_pointer(&experiment);
}
