/* `taut templates`: lists the templates or the keys, or explains a SPEC. */
#include <stdio.h>

#include "tools/commands/command.h"
#include "tools/experiment/catalogue.h"
#include "tools/experiment/spec.h"
#include "tools/experiment/template.h"
#include "tools/experiment/variables.h"
#include "tools/export/export.h"
#include "tools/installation.h"

static gboolean wants_keys;

/* Two lines, of which the second is indented past the name. */
static void print_entry(const char *name, const char *first, const char *second)
{
    printf("%-14s %s\n%-14s %s\n", name, first, "", second);
}

static void list_templates(const char *prefix)
{
    g_autoptr(GPtrArray) catalogue = catalogue_scan(prefix);

    for (guint i = 0; i < catalogue->len; i++) {
        const struct catalogue_entry *entry = catalogue->pdata[i];
        g_autoptr(Draft) draft = draft_new(export_names());
        g_autoptr(GError) problem = NULL;
        g_autofree char *place =
            g_strconcat(entry->path, entry->hidden ? " (hidden by an earlier one)" : "", NULL);
        g_autofree char *description = template_apply(draft, catalogue, entry->path, &problem)
                                           ? template_description(entry->path, &problem)
                                           : NULL;

        if (!description)
            description = g_strconcat("Not usable: ", problem->message, NULL);
        print_entry(entry->name, *description ? description : "No description.", place);
    }
    puts("\n`taut templates NAME` explains one; `taut templates --keys` lists the keys.");
}

static const char *or_empty(const char *value)
{
    return *value ? value : "\"\"";
}

static void list_keys(void)
{
    g_autofree char *formats = g_strjoinv(", ", (char **)export_names());

    for (const struct key *key = NULL; (key = keys_next(key, KEY_IN_TEMPLATE));) {
        g_autoptr(GString) syntax = g_string_new(key->type->syntax);

        if (key->built_in)
            g_string_append_printf(syntax, "; built in: %s", or_empty(key->built_in));
        if (key->scopes & KEY_IN_SITE_LIMITS)
            g_string_append(syntax, "; the site may cap it");
        print_entry(key->name, syntax->str, key->meaning);
    }
    printf("\nFormats: %s.\n", formats);
}

static void print_setting(const char *name, const char *value, const char *origin,
                          const char *meaning)
{
    g_autofree char *line =
        g_strdup_printf("%-14s (%s)", or_empty(value), origin ? origin : "built in");

    print_entry(name, line, meaning);
}

static bool explain(const char *spec, const char *prefix, GError **error)
{
    g_autoptr(Draft) draft = spec_resolve(spec, prefix, export_names(), error);

    if (!draft)
        return false;

    g_autoptr(GList) variables = variables_names(draft->experiment);

    for (const struct key *key = NULL; (key = keys_next(key, KEY_IN_SETTINGS));) {
        g_autofree char *value = value_show(key->type, key_field(key, draft->experiment));
        const char *origin = draft_origin(draft, key->name);

        if (origin || key->scopes & KEY_IN_TEMPLATE)
            print_setting(key->name, value, origin, key->meaning);
    }
    for (const GList *variable = variables; variable; variable = variable->next) {
        g_autofree char *name = g_strconcat(VARIABLE_PREFIX, variable->data, NULL);

        print_setting(name, g_hash_table_lookup(draft->experiment->env, variable->data),
                      draft_origin(draft, name), "A variable for the tasks.");
    }
    return true;
}

static int run(char **arguments, GError **error)
{
    g_autofree char *prefix = installation_path("");

    if (wants_keys && arguments[0]) {
        fail(error, "give either --keys or a SPEC");
        return EXIT_USAGE;
    }
    if (arguments[0])
        return explain(arguments[0], prefix, error) ? 0 : 1;
    if (wants_keys)
        list_keys();
    else
        list_templates(prefix);
    return 0;
}

static const GOptionEntry options[] = {
    {"keys", 'k', 0, G_OPTION_ARG_NONE, &wants_keys, "List the keys of a template", NULL},
    {0},
};

const struct command command_templates = {
    .name = "templates",
    .arguments = "[SPEC]",
    .summary = "List the experiment templates, or explain what a SPEC sets",
    .details = "SPEC is [NAME or FILE.yaml][,key=value]..., with lists joined by '+'.\n\n"
               "Examples:\n"
               "  taut templates\n"
               "  taut templates trace,ranks=0-3+8\n"
               "  taut templates my-experiment.yaml\n",
    .options = options,
    .max_arguments = 1,
    .run = run,
};
