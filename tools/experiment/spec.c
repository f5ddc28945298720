#include "tools/experiment/spec.h"

#include <string.h>

#include "tools/experiment/catalogue.h"
#include "tools/experiment/site.h"
#include "tools/experiment/template.h"
#include "tools/installation.h"

/* No key has a '/', so "runs/n=4/x.yaml" is a file. */
static bool names_template(const char *item)
{
    return item && *item && item[strcspn(item, "=/")] != '=';
}

static bool apply_spec(struct draft *draft, const char *spec, const char *prefix, GError **error)
{
    if (strlen(spec) > EXPERIMENT_SETTINGS_MAX)
        return fail(error, "the SPEC is longer than the limit of %d KiB",
                    EXPERIMENT_SETTINGS_MAX / 1024);

    g_autoptr(GPtrArray) catalogue = catalogue_scan(prefix);
    g_auto(GStrv) items = g_strsplit(spec, ",", -1);

    for (char **item = items; *item; item++)
        g_strstrip(*item);

    bool named = names_template(items[0]);

    return template_apply(draft, catalogue, named ? items[0] : "default", error) &&
           draft_apply_items(draft, items + named, error);
}

static bool check_length(const struct draft *draft, GError **error)
{
    g_autofree char *settings = experiment_to_settings(draft->experiment);

    if (strlen(settings) <= EXPERIMENT_SETTINGS_MAX)
        return true;

    g_auto(GStrv) items = g_strsplit(settings, ";", -1);
    const char *longest = "name";
    size_t most = 0;

    for (char **item = items; *item; item++) {
        size_t length = strlen(*item);

        *strchrnul(*item, '=') = '\0';
        if (length > most && draft_origin(draft, *item)) {
            most = length;
            longest = *item;
        }
    }
    return fail(error,
                "the settings take %zu bytes, more than the limit of %d KiB; the longest is "
                "%.80s (%s)",
                strlen(settings), EXPERIMENT_SETTINGS_MAX / 1024, longest,
                draft_origin(draft, longest));
}

struct draft *spec_resolve(const char *spec, const char *prefix, const char *const *formats,
                           GError **error)
{
    g_autoptr(Draft) draft = draft_new(formats);
    g_autoptr(Draft) limits = draft_new(formats);

    if (!site_read(prefix, draft, limits, error) ||
        !apply_spec(draft, spec ? spec : "", prefix, error))
        return NULL;
    site_cap(draft, limits);
    return check_length(draft, error) ? g_steal_pointer(&draft) : NULL;
}

struct experiment *experiment_resolve(const char *spec, const char *const *formats, GError **error)
{
    g_autofree char *prefix = installation_path("");
    g_autoptr(Draft) draft = spec_resolve(spec, prefix, formats, error);

    return draft ? g_steal_pointer(&draft->experiment) : NULL;
}
