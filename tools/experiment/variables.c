#include "tools/experiment/variables.h"

#include <string.h>

#include "tools/experiment/value.h"

#define NAME_LETTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

/* "PATH: /opt/bin:$PATH" is surely meant to expand, whereas the loader's $LIB is not. */
static bool refers_to_itself(const char *name, const char *value)
{
    g_auto(GStrv) pieces = g_strsplit(value, "$", -1);

    for (guint i = 1; *value && pieces[i]; i++) {
        const char *word = pieces[i] + (pieces[i][0] == '{');

        if (g_str_has_prefix(word, name) && strspn(word, NAME_LETTERS) == strlen(name))
            return true;
    }
    return false;
}

bool variables_set(struct experiment *experiment, const char *name, const char *value,
                   GError **error)
{
    char *copy = NULL;

    if (!*name || g_ascii_isdigit(*name) || name[strspn(name, NAME_LETTERS)])
        return fail(error, "a variable's name has letters, digits and '_', and no digit first");
    if (g_str_has_prefix(name, "TAUT_") || g_str_has_prefix(name, "SLURM_TAU_"))
        return fail(error, "the variables TAUT_* and SLURM_TAU_* are Taut's own and cannot be set");
    if (refers_to_itself(name, value))
        return fail(error, "variables are not expanded; write the whole value");
    if (!value_parse(&value_text, value, NULL, &copy, error))
        return false;
    g_hash_table_insert(experiment->env, g_strdup(name), copy);
    return true;
}

GList *variables_names(const struct experiment *experiment)
{
    return g_list_sort(g_hash_table_get_keys(experiment->env), (GCompareFunc)g_strcmp0);
}
