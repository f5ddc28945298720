#include "tools/read/sites.h"

#include <jansson.h>
#include <string.h>

#include "tools/output.h"
#include "tools/read/binary.h"

#define STORE_NAME "names.json"

struct module {
    char *path;
    char *key;   /* the build id in hexadecimal, or else the path */
    char *label; /* for its code that has no symbol */
    GBytes *build_id;
    GHashTable *sites; /* by offset */
    bool is_own;       /* one of Taut's libraries */
    bool tried;
    struct binary *binary;
};

struct site {
    struct module *module;
    guint64 offset;
    guint32 index;
    struct site_name name;
    bool has_symbol;
    guint32 on_line; /* 0 until it is asked for */
};

struct sites {
    struct run *run;
    GPtrArray *modules, *list;
    GHashTable *modules_by_key, *sites_by_line;
    json_t *stored; /* {key: {offset: [function, file, line]}}; NULL until it is needed */
    bool has_news;
};

static void module_free(void *data)
{
    struct module *module = data;

    binary_close(module->binary);
    g_hash_table_unref(module->sites);
    g_bytes_unref(module->build_id);
    g_free(module->label);
    g_free(module->key);
    g_free(module->path);
    g_free(module);
}

static void site_free(void *data)
{
    struct site *site = data;

    g_free(site->name.function);
    g_free(site->name.file);
    g_free(site);
}

struct sites *sites_new(struct run *run)
{
    struct sites *sites = g_new0(struct sites, 1);
    struct site *unknown = g_new0(struct site, 1);

    sites->run = run;
    sites->modules = g_ptr_array_new_with_free_func(module_free);
    sites->list = g_ptr_array_new_with_free_func(site_free);
    sites->modules_by_key = g_hash_table_new(g_str_hash, g_str_equal);
    sites->sites_by_line = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    unknown->name = (struct site_name){g_strdup(""), g_strdup(""), 0};
    g_ptr_array_add(sites->list, unknown);
    return sites;
}

void sites_free(struct sites *sites)
{
    json_decref(sites->stored);
    g_hash_table_unref(sites->modules_by_key);
    g_hash_table_unref(sites->sites_by_line);
    g_ptr_array_unref(sites->list);
    g_ptr_array_unref(sites->modules);
    g_free(sites);
}

static char *key_of(const char *path, const guint8 *build_id, gsize length)
{
    if (length == 0)
        return run_clean_text(path, G_MAXSIZE);

    GString *key = g_string_new(NULL);

    for (gsize i = 0; i < length; i++)
        g_string_append_printf(key, "%02x", build_id[i]);
    return g_string_free(key, FALSE);
}

guint32 sites_add_module(struct sites *sites, const char *path, const guint8 *build_id,
                         gsize build_id_length)
{
    g_autofree char *key = key_of(path, build_id, build_id_length);
    gpointer index;

    if (g_hash_table_lookup_extended(sites->modules_by_key, key, NULL, &index))
        return GPOINTER_TO_UINT(index);

    struct module *module = g_new0(struct module, 1);

    module->path = g_strdup(path);
    module->is_own = g_regex_match_simple("/lib/taut/[^/]+\\.so$", path, 0, 0);
    module->key = g_steal_pointer(&key);
    module->build_id = g_bytes_new(build_id, build_id_length);
    module->sites = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_hash_table_insert(sites->modules_by_key, module->key, GUINT_TO_POINTER(sites->modules->len));
    g_ptr_array_add(sites->modules, module);
    return sites->modules->len - 1;
}

guint32 sites_add(struct sites *sites, guint32 module_index, guint64 offset)
{
    struct module *module = sites->modules->pdata[module_index];
    struct site *site = g_hash_table_lookup(module->sites, &offset);

    if (!site) {
        site = g_new(struct site, 1);
        *site = (struct site){.module = module, .offset = offset, .index = sites->list->len};
        g_ptr_array_add(sites->list, site);
        g_hash_table_insert(module->sites, &site->offset, site);
    }
    return site->index;
}

static json_t *stored_names(struct sites *sites, const struct module *module)
{
    if (!sites->stored) {
        g_autofree char *path = g_build_filename(sites->run->dir, "record", STORE_NAME, NULL);

        sites->stored =
            g_file_test(path, G_FILE_TEST_IS_REGULAR) ? json_load_file(path, 0, NULL) : NULL;
    }
    if (!json_is_object(sites->stored)) {
        json_decref(sites->stored);
        sites->stored = json_object();
    }
    if (!json_is_object(json_object_get(sites->stored, module->key)))
        json_object_set_new(sites->stored, module->key, json_object());
    return json_object_get(sites->stored, module->key);
}

static struct binary *binary_of(struct sites *sites, struct module *module)
{
    g_autoptr(GError) error = NULL;

    if (!module->tried) {
        module->tried = true;
        module->binary = binary_open(module->path, module->build_id, !module->is_own, &error);
        if (!module->binary)
            run_note(sites->run, "some call sites have no names: %s", error->message);
    }
    return module->binary;
}

static void name_site(struct sites *sites, struct site *site)
{
    json_t *names = stored_names(sites, site->module);
    g_autofree char *offset = g_strdup_printf("0x%" G_GINT64_MODIFIER "x", site->offset);
    const char *function = "", *file = "";

    if (!json_object_get(names, offset) && binary_of(sites, site->module)) {
        /* The return address may already belong to the next line. */
        struct site_name found = binary_look_up(site->module->binary, site->offset - 1);

        json_object_set_new(names, offset,
                            json_pack("[ssi]", found.function, found.file, found.line));
        g_free(found.function);
        g_free(found.file);
        sites->has_news = true;
    }
    json_unpack(json_object_get(names, offset), "[ssi]", &function, &file, &site->name.line);

    g_autofree char *base = g_path_get_basename(site->module->path);
    g_autofree char *place = g_strconcat(base, "+", offset, NULL);

    site->name.function = run_clean_text(*function ? function : place, G_MAXSIZE);
    site->name.file = run_clean_text(file, G_MAXSIZE);
    site->has_symbol = *function;
    if (!site->module->label) {
        g_autofree char *label = g_strdup_printf("[%s]", base);

        site->module->label = run_clean_text(label, G_MAXSIZE);
    }
}

const struct site_name *sites_name(struct sites *sites, guint32 index)
{
    struct site *site = sites->list->pdata[index];

    if (!site->name.function)
        name_site(sites, site);
    return &site->name;
}

const char *sites_function(struct sites *sites, guint32 index)
{
    const struct site_name *name = sites_name(sites, index);
    const struct site *site = sites->list->pdata[index];

    if (site->module && site->module->is_own)
        return "[Taut itself]";
    return site->has_symbol || !site->module ? name->function : site->module->label;
}

guint32 sites_on_line(struct sites *sites, guint32 index)
{
    const struct site_name *name = sites_name(sites, index);
    struct site *site = sites->list->pdata[index];

    if (site->on_line || !*name->file || site->module->is_own)
        return site->on_line;

    char *key = g_strdup_printf("%s\n%s\n%d", name->function, name->file, name->line);

    site->on_line = GPOINTER_TO_UINT(g_hash_table_lookup(sites->sites_by_line, key)) ?: index;
    g_hash_table_insert(sites->sites_by_line, key, GUINT_TO_POINTER(site->on_line));
    return site->on_line;
}

char *sites_describe(struct sites *sites, guint32 site)
{
    const struct site_name *name = sites_name(sites, site);
    g_autofree char *base = g_path_get_basename(name->file);

    return *name->file ? g_strdup_printf("%s (%s:%d)", name->function, base, name->line)
                       : g_strdup(name->function);
}

bool sites_store(struct sites *sites, GError **error)
{
    for (guint i = 0; i < sites->list->len; i++)
        sites_name(sites, i);
    if (!sites->has_news)
        return true;

    g_autofree char *record = g_build_filename(sites->run->dir, "record", NULL);
    g_autofree char *text = json_dumps(sites->stored, JSON_COMPACT | JSON_SORT_KEYS);

    sites->has_news = false;
    return output_text(record, STORE_NAME, text, error);
}
