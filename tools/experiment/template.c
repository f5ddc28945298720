#include "tools/experiment/template.h"

#include "tools/experiment/catalogue.h"
#include "tools/tree.h"

static bool check_extension(const GPtrArray *chain, const char *path, GError **error)
{
    g_autoptr(GString) route = g_string_new(NULL);
    bool cycle = false;

    for (guint i = 0; i < chain->len; i++) {
        const struct document *document = chain->pdata[i];

        cycle = cycle || tree_is_same(document->path, path);
        if (cycle)
            g_string_append_printf(route, "%s -> ", document->path);
    }
    if (cycle)
        return fail(error, "the templates form a cycle: %s%s", route->str, path);
    if (chain->len == TEMPLATE_CHAIN_MAX)
        return fail(error, "the chain is longer than the limit of %d templates",
                    TEMPLATE_CHAIN_MAX);
    return true;
}

/* Appends the template and its ancestors to `chain`. `extends` is the node that asks for it. */
static bool read_chain(GPtrArray *chain, const GPtrArray *catalogue, const char *reference,
                       const struct document_node *extends, GError **error)
{
    g_autofree char *path =
        catalogue_find(catalogue, reference, extends ? extends->path : NULL, error);
    struct document *document =
        path && check_extension(chain, path, error) ? document_read(path, error) : NULL;

    if (!document) {
        if (!extends)
            return false;
        g_prefix_error(error, "extends: ");
        return node_blame(extends, error);
    }
    g_ptr_array_add(chain, document);

    /* A list or a map has no text, and is refused when the file is applied. */
    const struct document_node *parent = node_lookup(document->root, "extends");

    return !parent || !*parent->text || read_chain(chain, catalogue, parent->text, parent, error);
}

bool template_apply(struct draft *draft, const GPtrArray *catalogue, const char *reference,
                    GError **error)
{
    g_autoptr(GPtrArray) chain = g_ptr_array_new_with_free_func((GDestroyNotify)document_free);

    if (!read_chain(chain, catalogue, reference, NULL, error))
        return false;
    for (guint i = chain->len; i-- > 0;) {
        const struct document *document = chain->pdata[i];
        g_autofree char *origin = g_strconcat("template, ", document->path, NULL);

        /* The name is not inherited. */
        g_free(draft->experiment->name);
        draft->experiment->name = catalogue_name_of(document->path);
        draft_set_origin(draft, "name", origin);
        if (!draft_apply_map(draft, document->root, KEY_IN_TEMPLATE, error))
            return false;
    }
    return true;
}

char *template_description(const char *path, GError **error)
{
    g_autoptr(Document) document = document_read(path, error);

    if (!document)
        return NULL;

    const struct document_node *description = node_lookup(document->root, "description");

    return g_strstrip(g_strdelimit(g_strdup(description ? description->text : ""), "\n\r\t", ' '));
}
