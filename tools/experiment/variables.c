#include "tools/experiment/variables.h"

#include <string.h>

#include "tools/experiment/value.h"

bool variables_set(struct experiment *experiment, const char *name, const char *value,
                   GError **error)
{
    char *copy = NULL;

    if (!*name || g_ascii_isdigit(*name) ||
        name[strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")])
        return fail(error, "a variable's name has letters, digits and '_', and no digit first");
    if (g_str_has_prefix(name, "TAUT_") || g_str_has_prefix(name, "SLURM_TAU_"))
        return fail(error, "the variables TAUT_* and SLURM_TAU_* are Taut's own and cannot be set");
    if (!value_parse(&value_text, value, NULL, &copy, error))
        return false;
    g_hash_table_insert(experiment->env, g_strdup(name), copy);
    return true;
}

GList *variables_names(const struct experiment *experiment)
{
    return g_list_sort(g_hash_table_get_keys(experiment->env), (GCompareFunc)g_strcmp0);
}
