#include "tools/experiment/spec.h"

#include <string.h>
#include <unistd.h>

#include "tools/experiment/catalogue.h"
#include "tools/experiment/site.h"
#include "tools/experiment/tau_variables.h"
#include "tools/experiment/template.h"
#include "tools/installation.h"

/* No key has a '/', so "runs/n=4/x.yaml" is a file. */
static bool names_template(const char *item)
{
    return item && *item && item[strcspn(item, "=/")] != '=';
}

static bool thaw(struct draft *draft, const char *frozen, GError **error)
{
    struct experiment *experiment = frozen ? experiment_from_settings(frozen, error) : NULL;

    if (experiment) {
        experiment_free(draft->experiment);
        draft->experiment = experiment;
    }
    return experiment || !frozen;
}

static bool apply_defaults(struct draft *draft, const struct spec_request *request, GError **error)
{
    g_auto(GStrv) items = g_strsplit(request->defaults, ",", -1);
    bool is_applied = thaw(draft, request->frozen, error) && draft_apply_items(draft, items, error);

    g_hash_table_remove_all(draft->origins);
    return is_applied;
}

static bool apply_template(struct draft *draft, const char *name, const char *prefix,
                           GError **error)
{
    g_autoptr(GPtrArray) catalogue = catalogue_scan(prefix);

    return template_apply(draft, catalogue, name, error);
}

static bool apply_layers(struct draft *draft, const struct spec_request *request,
                         const char *prefix, GError **error)
{
    const char *spec = request->spec ? request->spec : "";

    if (strlen(spec) > EXPERIMENT_SETTINGS_MAX)
        return fail(error, "the SPEC is longer than the limit of %d KiB",
                    EXPERIMENT_SETTINGS_MAX / 1024);

    g_auto(GStrv) items = g_strsplit(spec, ",", -1);

    for (char **item = items; *item; item++)
        g_strstrip(*item);

    bool named = names_template(items[0]), is_applied;

    if (request->defaults)
        is_applied =
            apply_defaults(draft, request, error) && draft_apply_items(draft, items, error);
    else if (request->frozen) /* the items only mark their keys as the SPEC's */
        is_applied =
            draft_apply_items(draft, items + named, error) && thaw(draft, request->frozen, error);
    else
        is_applied = apply_template(draft, named ? items[0] : "default", prefix, error) &&
                     draft_apply_items(draft, items + named, error);

    g_autoptr(GPtrArray) unheard = g_ptr_array_new_with_free_func(g_free);

    if (is_applied)
        tau_variables_apply(draft, request->environment, !named,
                            request->remarks ? request->remarks : unheard);
    return is_applied;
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

static struct draft *resolve(const struct spec_request *request, const char *prefix,
                             const char *const *formats, GError **error)
{
    g_autoptr(Draft) draft = draft_new(formats);
    g_autoptr(Draft) limits = draft_new(formats);

    if (!site_read(prefix, draft, limits, error) || !apply_layers(draft, request, prefix, error))
        return NULL;
    site_cap(draft, limits);
    return check_length(draft, error) ? g_steal_pointer(&draft) : NULL;
}

struct draft *spec_resolve(const char *spec, const char *prefix, const char *const *formats,
                           GError **error)
{
    return resolve(&(struct spec_request){spec, .environment = environ}, prefix, formats, error);
}

struct experiment *spec_resolve_request(const struct spec_request *request,
                                        const char *const *formats, GError **error)
{
    g_autofree char *prefix = installation_path("");
    g_autoptr(Draft) draft = resolve(request, prefix, formats, error);

    return draft ? g_steal_pointer(&draft->experiment) : NULL;
}
