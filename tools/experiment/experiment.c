#include "tools/experiment/experiment.h"

#include "tools/experiment/keys.h"

struct experiment *experiment_new(void)
{
    struct experiment *experiment = g_new0(struct experiment, 1);

    experiment->env = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (const struct key *key = NULL; (key = keys_next(key, KEY_IN_SETTINGS));) {
        if (!value_parse(key->type, key->built_in, NULL, key_field(key, experiment), NULL))
            g_error("the built-in value of %s is not valid", key->name);
    }
    return experiment;
}

void experiment_free(struct experiment *experiment)
{
    if (!experiment)
        return;
    for (const struct key *key = NULL; (key = keys_next(key, KEY_IN_SETTINGS));) {
        value_clear(key->type, key_field(key, experiment));
    }
    g_clear_pointer(&experiment->env, g_hash_table_unref);
    g_free(experiment);
}
