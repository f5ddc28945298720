/* An experiment as a template. */
#include <yaml.h>

#include "tools/experiment/keys.h"
#include "tools/experiment/variables.h"

static int add_scalar(yaml_document_t *document, const char *text, yaml_scalar_style_t style)
{
    return yaml_document_add_scalar(document, NULL, (yaml_char_t *)text, -1, style);
}

static void add_pair(yaml_document_t *document, int mapping, const char *name, int value)
{
    yaml_document_append_mapping_pair(document, mapping,
                                      add_scalar(document, name, YAML_ANY_SCALAR_STYLE), value);
}

/* Free text is quoted, so that it is never taken for YAML's null. */
static int add_value(yaml_document_t *document, const struct value_type *type, const void *field)
{
    g_autofree char *text = value_show(type, field);
    bool free_text = type->kind == VALUE_TEXT || type->kind == VALUE_PATH;

    return add_scalar(document, text,
                      free_text ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE);
}

static void build_document(yaml_document_t *document, const struct experiment *experiment)
{
    g_autoptr(GList) variables = variables_names(experiment);
    int root = yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);
    int env = yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE);

    for (const struct key *key = NULL; (key = keys_next(key, KEY_IN_SETTINGS | KEY_IN_TEMPLATE));) {
        add_pair(document, root, key->name,
                 add_value(document, key->type, key_field(key, experiment)));
    }
    for (const GList *name = variables; name; name = name->next) {
        const char *value = g_hash_table_lookup(experiment->env, name->data);

        add_pair(document, env, name->data, add_value(document, &value_text, &value));
    }
    add_pair(document, root, "env", env);
}

static int append_output(void *text, unsigned char *bytes, size_t length)
{
    g_string_append_len(text, (const char *)bytes, (gssize)length);
    return 1;
}

char *experiment_to_yaml(const struct experiment *experiment)
{
    GString *text = g_string_new("# To repeat this experiment: srun --tau=experiment.yaml\n");
    yaml_document_t document;
    yaml_emitter_t emitter;

    yaml_document_initialize(&document, NULL, NULL, NULL, 1, 1);
    build_document(&document, experiment);
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, append_output, text);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    yaml_emitter_dump(&emitter, &document); /* frees the document */
    yaml_emitter_delete(&emitter);
    return g_string_free(text, FALSE);
}
