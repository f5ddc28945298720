#include "tools/read/tau/trace_files.h"

#include <string.h>

#include "tools/read/tau/edf.h"
#include "tools/tree.h"

static void clear_file(void *data)
{
    g_free(((struct trace_file *)data)->path);
    g_free(((struct trace_file *)data)->edf_path);
}

static GArray *no_files(void)
{
    GArray *files = g_array_new(FALSE, FALSE, sizeof(struct trace_file));

    g_array_set_clear_func(files, clear_file);
    return files;
}

static bool has_ending(const char *path, const char *ending)
{
    return strrchr(path, '.') && g_ascii_strcasecmp(strrchr(path, '.'), ending) == 0;
}

bool trace_file_is_named(const char *path, struct trace_file *file)
{
    g_auto(GStrv) parts = g_strsplit(basename(path), ".", -1);
    guint64 numbers[3];

    if (g_strv_length(parts) != 5 || strcmp(parts[0], "tautrace") != 0 || !has_ending(path, ".trc"))
        return false;
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (!g_ascii_string_to_unsigned(parts[i + 1], 10, 0, G_MAXINT32, &numbers[i], NULL))
            return false;
    *file = (struct trace_file){
        .is_one_thread = true, (guint)numbers[0], (guint)numbers[1], (guint)numbers[2]};
    return true;
}

static char *beside(const char *path, const char *name)
{
    return g_strdup_printf("%.*s%s", (int)(basename(path) - path), path, name);
}

static char *node_edf(const char *path, guint node)
{
    g_autofree char *name = g_strdup_printf(TRACE_NODE_EDF, node);

    return beside(path, name);
}

/* False if the file is no trace, or is empty. */
static bool peek(const char *path, struct trace_record *first)
{
    struct trace_reader reader;

    if (!trace_reader_open(&reader, path, 2 * sizeof *first, true, NULL))
        return false;

    bool has_record = trace_reader_has_more(&reader);

    if (has_record)
        *first = *reader.at;
    trace_reader_close(&reader, NULL);
    return has_record;
}

/* tau_merge calls its definitions tau.edf, whatever the trace is called. */
static char *edf_of_other(const char *path)
{
    int stem = (int)(strlen(path) - (has_ending(path, ".trc") ? strlen(".trc") : 0));
    struct trace_record first;
    bool is_unmerged = peek(path, &first) && first.event == EDF_ID_INIT;
    g_autofree char *own = g_strdup_printf("%.*s.edf", stem, path);
    g_autofree char *usual = is_unmerged ? node_edf(path, first.node) : beside(path, "tau.edf");

    if (g_file_test(own, G_FILE_TEST_EXISTS) || !g_file_test(usual, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&own);
    return g_steal_pointer(&usual);
}

static void add(GArray *files, const char *path, const char *edf_path)
{
    struct trace_file file = {0};

    trace_file_is_named(path, &file);
    file.path = g_strdup(path);
    file.edf_path = edf_path             ? g_strdup(edf_path)
                    : file.is_one_thread ? node_edf(path, file.node)
                                         : edf_of_other(path);
    g_array_append_val(files, file);
}

static int by_path(gconstpointer a, gconstpointer b)
{
    return strcmp(((const struct trace_file *)a)->path, ((const struct trace_file *)b)->path);
}

GArray *trace_files_in(const char *dir)
{
    g_autoptr(GPtrArray) paths = tree_list(dir);
    GArray *files = no_files();

    for (guint i = 0; i < paths->len; i++)
        if (trace_file_is_named(paths->pdata[i], &(struct trace_file){0}))
            add(files, paths->pdata[i], NULL);
    g_array_sort(files, by_path);
    return files;
}

static GArray *find_in(const char *dir)
{
    GArray *files = trace_files_in(dir);
    g_autofree char *merged = g_build_filename(dir, "tau.trc", NULL);

    if (files->len == 0 && g_file_test(merged, G_FILE_TEST_EXISTS))
        add(files, merged, NULL);
    return files;
}

/* Ids are private to a node, so another node's definitions would give wrong names. */
static const char *edf_among(const GPtrArray *edfs, GHashTable *by_name, const GPtrArray *traces,
                             guint index)
{
    struct trace_file file;
    bool is_named = trace_file_is_named(traces->pdata[index], &file);
    g_autofree char *name = is_named ? node_edf("", file.node) : NULL;
    const char *own = is_named ? g_hash_table_lookup(by_name, name) : NULL;
    bool has_namesakes = g_hash_table_size(by_name) < edfs->len;

    if (edfs->len == traces->len && (!own || has_namesakes))
        return edfs->pdata[index];
    if (edfs->len == 1 &&
        !(is_named && g_pattern_match_simple("events.*.edf", basename(edfs->pdata[0]))))
        return edfs->pdata[0];
    return own;
}

GArray *trace_files_pair(const GPtrArray *traces, const GPtrArray *edfs, GError **error)
{
    g_autoptr(GArray) files = no_files();
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < edfs->len; i++) {
        if (!g_file_test(edfs->pdata[i], G_FILE_TEST_EXISTS)) {
            fail_errno(error, "cannot read %s", (const char *)edfs->pdata[i]);
            return NULL;
        }
        g_hash_table_insert(by_name, basename(edfs->pdata[i]), edfs->pdata[i]);
    }
    for (guint i = 0; i < traces->len; i++) {
        const char *edf = edfs->len ? edf_among(edfs, by_name, traces, i) : NULL;

        if (edfs->len && !edf) {
            fail(error, "no event file is given for %s; name one for each trace, or for each node",
                 (const char *)traces->pdata[i]);
            return NULL;
        }
        add(files, traces->pdata[i], edf);
    }
    return g_steal_pointer(&files);
}

GArray *trace_files_find(const char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) traces = g_ptr_array_new(), edfs = g_ptr_array_new();
    bool is_trace = false;

    if (!paths[1] && g_file_test(paths[0], G_FILE_TEST_IS_DIR))
        return find_in(paths[0]);
    for (; *paths; paths++) {
        is_trace |= has_ending(*paths, ".trc") || has_ending(*paths, ".edf");
        g_ptr_array_add(has_ending(*paths, ".edf") ? edfs : traces, (char *)*paths);
    }
    /* TAU's converters take a trace and then its definitions, whatever they are called. */
    if (traces->len == 2 && edfs->len == 0 && !has_ending(traces->pdata[1], ".trc") &&
        (is_trace || peek(traces->pdata[0], &(struct trace_record){0}))) {
        g_ptr_array_add(edfs, g_ptr_array_remove_index(traces, 1));
        is_trace = true;
    }
    return is_trace ? trace_files_pair(traces, edfs, error) : no_files();
}

bool trace_files_spare(const GArray *files, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    for (guint i = 0; i < files->len; i++) {
        const struct trace_file *file = &g_array_index(files, struct trace_file, i);

        if (tree_is_same(path, file->path) || tree_is_same(path, file->edf_path))
            return fail(error, "will not replace %s, which is also an input; write elsewhere",
                        path);
    }
    return true;
}
