#include "tools/experiment/draft.h"

#include <string.h>

#include "tools/experiment/variables.h"

/* One source of settings, in which each may appear once. */
struct layer {
    struct draft *draft;
    enum key_scope scope;
    GHashTable *seen; /* name to place */
};

static GHashTable *new_text_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

struct draft *draft_new(const char *const *formats)
{
    struct draft *draft = g_new(struct draft, 1);

    *draft = (struct draft){experiment_new(), formats, new_text_table()};
    return draft;
}

void draft_free(struct draft *draft)
{
    experiment_free(draft->experiment);
    g_hash_table_unref(draft->origins);
    g_free(draft);
}

const char *draft_origin(const struct draft *draft, const char *name)
{
    return g_hash_table_lookup(draft->origins, name);
}

void draft_set_origin(struct draft *draft, const char *name, const char *origin)
{
    g_hash_table_insert(draft->origins, g_strdup(name), g_strdup(origin));
}

static char *describe_origin(enum key_scope scope, const char *place)
{
    switch (scope) {
    case KEY_IN_SPEC:
        return g_strdup("SPEC");
    case KEY_IN_TEMPLATE:
        return g_strconcat("template, ", place, NULL);
    case KEY_IN_SITE_LIMITS:
        return g_strconcat("site limit, ", place, NULL);
    default:
        return g_strconcat("site default, ", place, NULL);
    }
}

static bool blame(const char *place, const char *name, GError **error)
{
    g_prefix_error(error, "%s: %.80s: ", place, name);
    return false;
}

static bool claim(struct layer *layer, const char *name, const char *place, GError **error)
{
    const char *earlier = g_hash_table_lookup(layer->seen, name);

    if (earlier)
        return fail(error, "%s: %.80s is set twice, first in %s; keep one", place, name, earlier);

    g_autofree char *origin = describe_origin(layer->scope, place);

    g_hash_table_insert(layer->seen, g_strdup(name), g_strdup(place));
    draft_set_origin(layer->draft, name, origin);
    return true;
}

static const struct key *claim_key(struct layer *layer, const char *typed, const char *place,
                                   GError **error)
{
    const struct key *key = keys_choose(typed, layer->scope, error);

    if (!key)
        g_prefix_error(error, "%s: ", place);
    return key && claim(layer, key->name, place, error) ? key : NULL;
}

static bool set_value(struct layer *layer, const struct key *key, const char *text,
                      const char *place, GError **error)
{
    struct draft *draft = layer->draft;

    return value_parse(key->type, text, draft->formats, key_field(key, draft->experiment), error) ||
           blame(place, key->name, error);
}

static bool set_variable(struct layer *layer, const char *variable, const char *value,
                         const char *place, GError **error)
{
    g_autofree char *name = g_strconcat(VARIABLE_PREFIX, variable, NULL);

    if (!claim(layer, name, place, error))
        return false;
    return variables_set(layer->draft->experiment, variable, value, error) ||
           blame(place, name, error);
}

static bool expect_scalar(const struct document_node *node, const char *name, GError **error)
{
    if (node->kind == NODE_SCALAR)
        return true;
    fail(error, "%.80s: expected one value, not a %s", name,
         node->kind == NODE_LIST ? "list" : "map");
    return node_blame(node, error);
}

typedef bool apply_pair_function(struct layer *layer, const char *name,
                                 const struct document_node *value, const char *place,
                                 GError **error);

static bool apply_pairs(struct layer *layer, const struct document_node *map,
                        apply_pair_function *apply, GError **error)
{
    if (!map || node_is_empty(map))
        return true;
    if (map->kind != NODE_MAP) {
        fail(error, "expected lines of the form 'name: value', with a space after the colon%s",
             map->kind == NODE_LIST ? " and no '-' before the name" : "");
        return node_blame(map, error);
    }
    for (guint i = 0; i < map->children->len; i += 2) {
        const struct document_node *name = map->children->pdata[i];
        g_autofree char *place = node_place(name);

        if (!apply(layer, name->text, map->children->pdata[i + 1], place, error))
            return false;
    }
    return true;
}

static bool apply_variable(struct layer *layer, const char *name, const struct document_node *value,
                           const char *place, GError **error)
{
    return expect_scalar(value, name, error) &&
           set_variable(layer, name, value->text, place, error);
}

static bool apply_list(struct layer *layer, const struct key *key, const struct document_node *list,
                       const char *place, GError **error)
{
    g_autoptr(GString) joined = g_string_new(NULL);

    for (guint i = 0; i < list->children->len; i++) {
        const struct document_node *item = list->children->pdata[i];
        g_autofree char *item_place = node_place(item);

        /* Each item is first tried alone, so that a refusal gives the item's own line. */
        if (!expect_scalar(item, key->name, error) ||
            !set_value(layer, key, item->text, item_place, error))
            return false;
        g_string_append_printf(joined, "%s%s", i ? "+" : "", item->text);
    }
    return set_value(layer, key, joined->str, place, error);
}

/* The NAME of env.NAME, in a scope that has variables; otherwise NULL. */
static const char *variable_in(const struct layer *layer, const char *name)
{
    size_t length = strlen(VARIABLE_PREFIX);

    if (g_ascii_strncasecmp(name, VARIABLE_PREFIX, length) != 0)
        return NULL;
    return keys_choose("env", layer->scope, NULL) ? name + length : NULL;
}

static bool apply_key(struct layer *layer, const char *name, const struct document_node *value,
                      const char *place, GError **error)
{
    const char *variable = variable_in(layer, name);

    if (variable)
        return apply_variable(layer, variable, value, place, error);

    const struct key *key = claim_key(layer, name, place, error);

    if (!key)
        return false;
    if (key->type == &value_map)
        return !g_str_equal(key->name, "env") || apply_pairs(layer, value, apply_variable, error);
    if (value->kind == NODE_LIST && value_is_list(key->type))
        return apply_list(layer, key, value, place, error);
    if (!expect_scalar(value, key->name, error))
        return false;
    return !(key->scopes & KEY_IN_SETTINGS) || set_value(layer, key, value->text, place, error);
}

bool draft_apply_map(struct draft *draft, const struct document_node *map, enum key_scope scope,
                     GError **error)
{
    g_autoptr(GHashTable) seen = new_text_table();

    return apply_pairs(&(struct layer){draft, scope, seen}, map, apply_key, error);
}

static bool apply_item(struct layer *layer, const char *item, GError **error)
{
    g_autofree char *place = g_strdup_printf("'%.80s'", item);
    g_auto(GStrv) parts = g_strsplit(item, "=", 2);
    const char *name = g_strstrip(parts[0]);

    if (!parts[1])
        return fail(error,
                    "%s: expected key=value; a template comes first, and lists are joined "
                    "by '+', as in trace,ranks=0-3+8",
                    place);

    const char *text = g_strstrip(parts[1]);
    const char *variable = variable_in(layer, name);

    if (variable)
        return set_variable(layer, variable, text, place, error);

    const struct key *key = claim_key(layer, name, place, error);

    if (key && key->type == &value_map)
        return fail(error, "%s: write %s.NAME=value", place, key->name);
    return key && set_value(layer, key, text, place, error);
}

bool draft_apply_items(struct draft *draft, char *const *items, GError **error)
{
    g_autoptr(GHashTable) seen = new_text_table();
    struct layer layer = {draft, KEY_IN_SPEC, seen};

    for (; *items; items++)
        if (**items && !apply_item(&layer, *items, error))
            return false;
    return true;
}
