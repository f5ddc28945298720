/* A YAML file of bounded size, as a tree whose nodes know where they were written. */
#ifndef TAUT_EXPERIMENT_DOCUMENT_H
#define TAUT_EXPERIMENT_DOCUMENT_H

#include "tools/error.h"

/* The size limit holds for the file, and again for its content with the aliases expanded. */
enum { DOCUMENT_SIZE_MAX = 128 * 1024, DOCUMENT_DEPTH_MAX = 8 };

enum node_kind { NODE_SCALAR, NODE_LIST, NODE_MAP };

struct document_node {
    enum node_kind kind;
    const char *path;
    size_t line;
    char *text;          /* of a scalar; empty for YAML's null */
    GPtrArray *children; /* a list's items, or a map's scalar keys and their values in turn */
    size_t size;         /* with the aliases expanded */
};

struct document {
    char *path;
    const struct document_node *root; /* an empty scalar if the file holds nothing */
    GPtrArray *nodes;                 /* owns them, since aliases share nodes */
};

struct document *document_read(const char *path, GError **error);
void document_free(struct document *document);
typedef struct document Document;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

bool node_is_empty(const struct document_node *node);

/* The value of the first key that spells `name`. NULL if there is none, or `map` is no map. */
const struct document_node *node_lookup(const struct document_node *map, const char *name);

/* "FILE:LINE" */
char *node_place(const struct document_node *node);

/* Puts the node's place before the message in `error`, and returns false. */
bool node_blame(const struct document_node *node, GError **error);

#endif
