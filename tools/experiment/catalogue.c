#include "tools/experiment/catalogue.h"

#include <string.h>

#include "tools/experiment/files.h"
#include "tools/experiment/names.h"
#include "tools/tree.h"

static bool has_yaml_suffix(const char *path)
{
    const char *suffix = strrchr(path, '.');

    return suffix && (!g_ascii_strcasecmp(suffix, ".yaml") || !g_ascii_strcasecmp(suffix, ".yml"));
}

char *catalogue_name_of(const char *path)
{
    g_autofree char *file = g_path_get_basename(path);

    return g_utf8_make_valid(file, has_yaml_suffix(file) ? strrchr(file, '.') - file : -1);
}

static void entry_free(void *data)
{
    struct catalogue_entry *entry = data;

    g_free(entry->name);
    g_free(entry->path);
    g_free(entry);
}

static void add_entry(GPtrArray *catalogue, const char *directory, const char *file)
{
    struct catalogue_entry *entry = g_new0(struct catalogue_entry, 1);

    entry->path = g_build_filename(directory, file, NULL);
    entry->name = catalogue_name_of(file);
    for (guint i = 0; i < catalogue->len; i++) {
        const struct catalogue_entry *earlier = catalogue->pdata[i];

        if (!g_str_equal(earlier->name, entry->name))
            continue;
        /* A directory can be on the path twice. */
        if (tree_is_same(earlier->path, entry->path)) {
            entry_free(entry);
            return;
        }
        entry->hidden = true;
    }
    g_ptr_array_add(catalogue, entry);
}

static void scan_directory(GPtrArray *catalogue, const char *path)
{
    /* A relative entry would make the working directory a source of templates. */
    g_autoptr(GDir) directory = g_path_is_absolute(path) ? g_dir_open(path, 0, NULL) : NULL;
    GList *files = NULL;

    if (!directory)
        return;
    for (const char *file; (file = g_dir_read_name(directory));)
        if (*file != '.' && has_yaml_suffix(file))
            files = g_list_prepend(files, g_strdup(file));
    files = g_list_sort(files, (GCompareFunc)g_strcmp0);
    for (const GList *file = files; file; file = file->next)
        add_entry(catalogue, path, file->data);
    g_list_free_full(files, g_free);
}

GPtrArray *catalogue_scan(const char *prefix)
{
    GPtrArray *catalogue = g_ptr_array_new_with_free_func(entry_free);
    const char *search_path = g_getenv("TAUT_TEMPLATE_PATH");
    g_auto(GStrv) shared = g_strsplit(search_path ? search_path : "", ":", -1);
    g_autofree char *own = g_build_filename(g_get_user_config_dir(), "taut/templates", NULL);
    g_autofree char *installed = g_build_filename(prefix, "share/taut/templates", NULL);

    scan_directory(catalogue, own);
    for (char **directory = shared; *directory; directory++)
        scan_directory(catalogue, *directory);
    scan_directory(catalogue, installed);
    return catalogue;
}

/* The entry that `extending` hides, if that file is itself a template called `name`. */
static const struct catalogue_entry *find_hidden(const GPtrArray *catalogue, const char *name,
                                                 const char *extending)
{
    bool passed = false;

    for (guint i = 0; i < catalogue->len; i++) {
        const struct catalogue_entry *entry = catalogue->pdata[i];

        if (!names_match(entry->name, name))
            continue;
        if (passed)
            return entry;
        passed = tree_is_same(entry->path, extending);
    }
    return NULL;
}

static char *find_by_name(const GPtrArray *catalogue, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    if (catalogue->len == 0) {
        fail(error, "unknown template '%.80s': no templates are installed", name);
        return NULL;
    }
    for (guint i = 0; i < catalogue->len; i++) {
        const struct catalogue_entry *entry = catalogue->pdata[i];

        if (!entry->hidden)
            g_ptr_array_add(names, entry->name);
    }
    g_ptr_array_add(names, NULL);

    int index = names_choose(name, (const char *const *)names->pdata, "template", error);

    for (guint i = 0; index >= 0 && i < catalogue->len; i++) {
        const struct catalogue_entry *entry = catalogue->pdata[i];

        if (entry->name == names->pdata[index])
            return g_strdup(entry->path);
    }
    return NULL;
}

char *catalogue_find(const GPtrArray *catalogue, const char *reference, const char *extending,
                     GError **error)
{
    if (has_yaml_suffix(reference) || strchr(reference, '/')) {
        g_autofree char *base = extending ? g_path_get_dirname(extending) : g_strdup("");

        return files_expand_path(reference, base, error);
    }

    const struct catalogue_entry *hidden =
        extending ? find_hidden(catalogue, reference, extending) : NULL;

    return hidden ? g_strdup(hidden->path) : find_by_name(catalogue, reference, error);
}
