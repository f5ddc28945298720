#include "tools/compare/common_name.h"

#include <string.h>

#include "tools/read/symbol_names.h"

#define THREAD "[PTHREAD] "
#define UNRESOLVED "UNRESOLVED "

/* As "void solve(int) C". The name of a mark, such as "step(1)", comes with no file. */
static char *without_signature(const struct region *region, const char *name)
{
    g_autofree char *signature = g_strdup(name);

    if (g_str_has_suffix(signature, ") C"))
        signature[strlen(signature) - 2] = '\0';
    if ((!*region->file && region->role != REGION_SAMPLE) ||
        !(g_str_has_suffix(signature, ")") || g_str_has_suffix(signature, ") const")))
        return g_strdup(name);

    g_autofree char *brief = symbol_name_shorten(signature);
    const char *start = brief + strspn(brief, "*&");

    return g_strdup(*start ? start : name);
}

char *common_name(const struct region *region)
{
    const char *name = region->name;

    /* tau_exec's wrapper around main. */
    if (strcmp(name, "taupreload_main") == 0)
        return g_strdup("(application)");
    if (g_str_has_prefix(name, THREAD))
        name += strlen(THREAD);
    /* Addresses differ from run to run. */
    if (g_str_has_prefix(name, "addr=<"))
        return g_strdup("[unknown code]");
    if (region->role == REGION_SAMPLE && g_str_has_prefix(name, UNRESOLVED "/")) {
        g_autofree char *path =
            g_strndup(name, strlen(UNRESOLVED) + strcspn(name + strlen(UNRESOLVED), " "));

        return g_strdup_printf("[%s]", strrchr(path, '/') + 1);
    }
    return without_signature(region, name);
}
