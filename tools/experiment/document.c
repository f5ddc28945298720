#include "tools/experiment/document.h"

#include <string.h>
#include <yaml.h>

#include "tools/experiment/files.h"
#include "tools/experiment/names.h"

/* Works from events: libyaml's own loader bounds neither nesting nor aliases. */
struct reader {
    struct document *document;
    GHashTable *anchors; /* name to finished node, so that no node can contain itself */
    struct open_node {
        struct document_node *node;
        char *anchor;
    } open[DOCUMENT_DEPTH_MAX];
    int depth;
};

static void node_free(void *data)
{
    struct document_node *node = data;

    g_free(node->text);
    g_ptr_array_unref(node->children);
    g_free(node);
}

static struct document_node *node_new(struct document *document, enum node_kind kind, size_t line,
                                      const char *text)
{
    struct document_node *node = g_new(struct document_node, 1);

    *node = (struct document_node){kind,           document->path,    line,
                                   g_strdup(text), g_ptr_array_new(), 1 + strlen(text)};
    g_ptr_array_add(document->nodes, node);
    return node;
}

static bool expects_key(const struct reader *reader)
{
    if (reader->depth == 0)
        return false;

    const struct document_node *parent = reader->open[reader->depth - 1].node;

    return parent->kind == NODE_MAP && parent->children->len % 2 == 0;
}

static bool attach(struct reader *reader, struct document_node *node, const void *anchor,
                   GError **error)
{
    if (anchor)
        g_hash_table_insert(reader->anchors, g_strdup(anchor), node);
    if (reader->depth == 0) {
        if (!node_is_empty(node))
            reader->document->root = node;
        return true;
    }

    struct document_node *parent = reader->open[reader->depth - 1].node;

    if (expects_key(reader) && node->kind != NODE_SCALAR)
        return fail(error, "a key must be a name, not a list or a map");
    g_ptr_array_add(parent->children, node);
    parent->size += node->size;
    if (parent->size > DOCUMENT_SIZE_MAX)
        return fail(error, "with its aliases expanded, the file is larger than the limit of %d KiB",
                    DOCUMENT_SIZE_MAX / 1024);
    return true;
}

static bool take_scalar(struct reader *reader, const yaml_event_t *event, size_t line,
                        GError **error)
{
    const char *text = (const char *)event->data.scalar.value;

    if (strlen(text) != event->data.scalar.length)
        return fail(error, "a value cannot hold a NUL character");
    if (event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && !expects_key(reader)) {
        if (g_str_equal(text, "~"))
            return fail(error, "a bare ~ is ambiguous; write ~/ for the home directory, or \"\" "
                               "for nothing");
        if (g_ascii_strcasecmp(text, "null") == 0)
            text = "";
    }
    return attach(reader, node_new(reader->document, NODE_SCALAR, line, text),
                  event->data.scalar.anchor, error);
}

static bool take_alias(struct reader *reader, const char *anchor, GError **error)
{
    struct document_node *node = g_hash_table_lookup(reader->anchors, anchor);

    if (!node)
        return fail(error, "the alias *%.80s names no earlier, complete value", anchor);
    return attach(reader, node, NULL, error);
}

static bool open_collection(struct reader *reader, enum node_kind kind, const void *anchor,
                            size_t line, GError **error)
{
    if (reader->depth == DOCUMENT_DEPTH_MAX)
        return fail(error, "nested deeper than the limit of %d levels", DOCUMENT_DEPTH_MAX);
    reader->open[reader->depth++] =
        (struct open_node){node_new(reader->document, kind, line, ""), g_strdup(anchor)};
    return true;
}

static bool close_collection(struct reader *reader, GError **error)
{
    g_assert(reader->depth > 0); /* libyaml pairs its events */

    struct open_node *closed = &reader->open[--reader->depth];
    g_autofree char *anchor = closed->anchor;

    return attach(reader, closed->node, anchor, error);
}

/* A `---` with nothing after it is harmless, and is let through. */
static bool starts_second_document(const struct reader *reader, const yaml_event_t *event)
{
    bool has_content = event->type == YAML_MAPPING_START_EVENT ||
                       event->type == YAML_SEQUENCE_START_EVENT ||
                       event->type == YAML_ALIAS_EVENT ||
                       (event->type == YAML_SCALAR_EVENT && event->data.scalar.length > 0);

    return has_content && !node_is_empty(reader->document->root);
}

static bool take_event(struct reader *reader, const yaml_event_t *event, size_t line,
                       GError **error)
{
    if (starts_second_document(reader, event))
        return fail(error, "a second document starts here; remove the '---' before it");
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return take_scalar(reader, event, line, error);
    case YAML_ALIAS_EVENT:
        return take_alias(reader, (const char *)event->data.alias.anchor, error);
    case YAML_SEQUENCE_START_EVENT:
        return open_collection(reader, NODE_LIST, event->data.sequence_start.anchor, line, error);
    case YAML_MAPPING_START_EVENT:
        return open_collection(reader, NODE_MAP, event->data.mapping_start.anchor, line, error);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        return close_collection(reader, error);
    default:
        return true;
    }
}

static size_t line_at(const char *bytes, size_t offset)
{
    size_t line = 1;

    for (size_t i = 0; i < offset; i++)
        line += bytes[i] == '\n';
    return line;
}

/* Sets `error` and returns the line at fault. Causes that an editor does not show are named. */
static size_t explain_problem(const yaml_parser_t *parser, const char *bytes, GError **error)
{
    g_auto(GStrv) lines = g_strsplit(bytes, "\n", -1);
    size_t index = parser->problem_mark.line;
    const char *text = index < g_strv_length(lines) ? lines[index] : "";
    const char *no_break_space = strstr(bytes, ":\u00a0");

    if (parser->error == YAML_READER_ERROR) {
        fail(error, "%s; save the file as UTF-8 text", parser->problem);
        return line_at(bytes, parser->problem_offset);
    }
    if (no_break_space) {
        fail(error, "a no-break space follows the colon; type a plain space");
        return line_at(bytes, no_break_space - bytes);
    }
    if (text[strspn(text, " ")] == '\t')
        fail(error, "YAML does not allow a tab here; indent with spaces");
    else if (g_str_has_prefix(text, "```"))
        fail(error, "a Markdown fence is not YAML; remove the ``` lines");
    else if (parser->context)
        fail(error, "not valid YAML: %s, %s that starts on line %zu", parser->problem,
             parser->context, parser->context_mark.line + 1);
    else
        fail(error, "not valid YAML: %s", parser->problem);
    return index + 1;
}

static bool parse(struct document *document, const char *bytes, size_t length, GError **error)
{
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct reader reader = {.document = document, .anchors = anchors};
    yaml_parser_t parser;
    bool ok = true, ended = false;

    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)bytes, length);
    while (ok && !ended) {
        yaml_event_t event;
        size_t line;

        ok = yaml_parser_parse(&parser, &event);
        if (ok) {
            line = event.start_mark.line + 1;
            ended = event.type == YAML_STREAM_END_EVENT;
            ok = take_event(&reader, &event, line, error);
            yaml_event_delete(&event);
        } else {
            line = explain_problem(&parser, bytes, error);
        }
        if (!ok)
            node_blame(&(struct document_node){.path = document->path, .line = line}, error);
    }
    while (reader.depth > 0)
        g_free(reader.open[--reader.depth].anchor);
    yaml_parser_delete(&parser);
    return ok;
}

struct document *document_read(const char *path, GError **error)
{
    size_t length = 0;
    g_autofree char *bytes = files_read(path, DOCUMENT_SIZE_MAX, &length, error);

    if (!bytes)
        return NULL;

    struct document *document = g_new(struct document, 1);

    document->path = g_strdup(path);
    document->nodes = g_ptr_array_new_with_free_func(node_free);
    document->root = node_new(document, NODE_SCALAR, 1, "");
    if (parse(document, bytes, length, error))
        return document;
    document_free(document);
    return NULL;
}

void document_free(struct document *document)
{
    g_ptr_array_unref(document->nodes);
    g_free(document->path);
    g_free(document);
}

bool node_is_empty(const struct document_node *node)
{
    return node->kind == NODE_SCALAR && !*node->text;
}

const struct document_node *node_lookup(const struct document_node *map, const char *name)
{
    for (guint i = 0; map->kind == NODE_MAP && i < map->children->len; i += 2) {
        const struct document_node *key = map->children->pdata[i];

        if (names_match(key->text, name))
            return map->children->pdata[i + 1];
    }
    return NULL;
}

char *node_place(const struct document_node *node)
{
    return g_strdup_printf("%s:%zu", node->path, node->line);
}

bool node_blame(const struct document_node *node, GError **error)
{
    g_autofree char *place = node_place(node);

    g_prefix_error(error, "%s: ", place);
    return false;
}
