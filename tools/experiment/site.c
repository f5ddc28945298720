#include "tools/experiment/site.h"

#include <errno.h>
#include <unistd.h>

bool site_read(const char *prefix, struct draft *defaults, struct draft *limits, GError **error)
{
    g_autofree char *path = g_build_filename(prefix, "etc/taut/site.yaml", NULL);

    /* A file that exists but cannot be read is an error: its limits must not lapse unnoticed. */
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return true;

    g_autoptr(Document) document = document_read(path, error);

    if (!document || !draft_apply_map(limits, document->root, KEY_IN_SITE_FILE, error))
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
