#include "tools/experiment/site.h"

#include <errno.h>
#include <unistd.h>

#include "tools/experiment/names.h"
#include "tools/experiment/value.h"
#include "tools/installation.h"

#define SITE_FILE "etc/taut/site.yaml"

static const struct site_finishing built_in = {.login_time = EXPERIMENT_UNLIMITED};

/* A file that exists but cannot be read is an error: its limits must not lapse unnoticed. */
static bool is_absent(const char *path)
{
    return access(path, F_OK) != 0 && errno == ENOENT;
}

static bool set_finishing(struct site_finishing *finishing, const char *name,
                          const struct document_node *value, guint *seen, GError **error)
{
    static const char *const names[] = {"submit",    "login_time", "partition",
                                        "slurm_bin", "slurm_conf", NULL};
    const struct {
        const struct value_type *type;
        void *field;
    } keys[] = {{&value_boolean, &finishing->submit},
                {&value_time, &finishing->login_time},
                {&value_text, &finishing->partition},
                {&value_text, &finishing->slurm_bin},
                {&value_text, &finishing->slurm_conf}};
    int index = names_choose(name, names, "key", error);

    if (index < 0)
        return false;
    if (*seen & 1u << index)
        return fail(error, "%s is set twice; keep one", names[index]);
    *seen |= 1u << index;
    if (value->kind != NODE_SCALAR || !*value->text)
        return fail(error, "%s: expected one value", names[index]);
    if (g_str_has_prefix(names[index], "slurm_") && !g_path_is_absolute(value->text))
        return fail(error, "%s: the path must begin with /", names[index]);
    if (value_parse(keys[index].type, value->text, NULL, keys[index].field, error))
        return true;
    g_prefix_error(error, "%s: ", names[index]);
    return false;
}

static bool apply_finishing(struct site_finishing *finishing, const struct document *document,
                            GError **error)
{
    const struct document_node *map = node_lookup(document->root, "finishing");
    guint seen = 0;

    if (!map || node_is_empty(map))
        return true;
    if (map->kind != NODE_MAP) {
        fail(error, "finishing: expected lines of the form 'name: value'");
        return node_blame(map, error);
    }
    for (guint i = 0; i < map->children->len; i += 2) {
        const struct document_node *name = map->children->pdata[i];

        if (!set_finishing(finishing, name->text, map->children->pdata[i + 1], &seen, error))
            return node_blame(name, error);
    }
    return true;
}

bool site_read_finishing(struct site_finishing *finishing, GError **error)
{
    g_autofree char *path = installation_path(SITE_FILE);

    *finishing = built_in;
    if (is_absent(path))
        return true;

    g_autoptr(Document) document = document_read(path, error);

    return document && apply_finishing(finishing, document, error);
}

void site_finishing_clear(struct site_finishing *finishing)
{
    g_free(finishing->partition);
    g_free(finishing->slurm_bin);
    g_free(finishing->slurm_conf);
}

bool site_read(const char *prefix, struct draft *defaults, struct draft *limits, GError **error)
{
    g_autofree char *path = g_build_filename(prefix, SITE_FILE, NULL);

    if (is_absent(path))
        return true;

    g_autoptr(Document) document = document_read(path, error);
    g_auto(SiteFinishing) checked = built_in;

    if (!document || !draft_apply_map(limits, document->root, KEY_IN_SITE_FILE, error) ||
        !apply_finishing(&checked, document, error))
        return false;

    const struct document_node *caps = node_lookup(document->root, "limits");

    if (!draft_apply_map(defaults, node_lookup(document->root, "defaults"), KEY_IN_SITE_DEFAULTS,
                         error) ||
        !draft_apply_map(limits, caps, KEY_IN_SITE_LIMITS, error))
        return false;
    if (draft_origin(limits, "finish_time") && limits->experiment->finish_time == 0) {
        fail(error, "finish_time: a limit is a time or 'unlimited', not 'auto'");
        return node_blame(node_lookup(caps, "finish_time"), error);
    }
    return true;
}

void site_cap(struct draft *draft, const struct draft *limits)
{
    const char *finish_origin = draft_origin(limits, "finish_time");

    for (const struct key *key = NULL; (key = keys_next(key, KEY_IN_SITE_LIMITS));) {
        const char *origin = draft_origin(limits, key->name);
        const guint64 *limit = key_field(key, limits->experiment);
        guint64 *value = key_field(key, draft->experiment);

        if (origin && *value > *limit) {
            *value = *limit;
            draft_set_origin(draft, key->name, origin);
        }
    }
    /* What "auto" comes to is known only when the step ends. */
    if (finish_origin) {
        draft->experiment->finish_limit = limits->experiment->finish_time;
        draft_set_origin(draft, "finish_limit", finish_origin);
    }
}
