/* The run's regions, counters and files, and each process's numbers for them. */
#include <string.h>

#include "tools/pair_keys.h"
#include "tools/read/sites.h"
#include "tools/read/source.h"

enum { UNNAMED_REGION = REGION_NOT_TRACED + 1, MORE_REGIONS };

static const struct {
    const char *group;
    enum region_role role;
} roles[] = {
    {"taut", REGION_OVERHEAD},
    {"openmp-parallel", REGION_PARALLEL},
    {"thread-wait", REGION_THREAD_WAIT},
    {"io", REGION_IO},
    {"phase", REGION_PHASE},
    {"sample", REGION_SAMPLE},
    {"category", REGION_CATEGORY},
    {"thread", REGION_THREAD},
};

static enum region_role role_of(const char *group, const char *name)
{
    if (strcmp(group, "thread") == 0 && g_str_has_suffix(name, " worker"))
        return REGION_WORKER;
    for (gsize i = 0; i < G_N_ELEMENTS(roles); i++)
        if (strcmp(group, roles[i].group) == 0)
            return roles[i].role;
    if (!g_str_has_prefix(group, "mpi-") && strcmp(group, "shmem") != 0)
        return REGION_OTHER;
    return g_strv_contains((const char *[]){"MPI_Init", "MPI_Init_thread", "MPI_Finalize",
                                            "shmem_init", "shmem_init_thread", "start_pes",
                                            "shmem_finalize", "shmem_global_exit", NULL},
                           name)
               ? REGION_MPI_LIFETIME
               : REGION_MPI;
}

static char *clean(const char *text)
{
    return run_clean_text(text, G_MAXSIZE);
}

static void append_region(struct run *run, struct region region)
{
    struct region *added = g_new(struct region, 1);

    *added = (struct region){clean(region.name), clean(region.group), region.role,
                             clean(region.file ? region.file : ""), region.line};
    g_ptr_array_add(run->regions, added);
}

/* The index that `key` has in `table`, or else 0; it then gets `next`. Takes `key`. */
static guint32 find_or_claim(GHashTable *table, char *key, guint32 next)
{
    guint32 index = GPOINTER_TO_UINT(g_hash_table_lookup(table, key));

    if (index)
        g_free(key);
    else
        g_hash_table_insert(table, key, GUINT_TO_POINTER(next));
    return index;
}

guint32 import_region(struct run *run, const char *group, const char *name, const char *file,
                      int line)
{
    char *key = g_strdup_printf("%s\n%s\n%s\n%d", group, name, file, line);
    guint32 index = find_or_claim(run->source->regions_by_name, key, run->regions->len);

    if (index)
        return index;
    append_region(run, (struct region){(char *)name, (char *)group, role_of(group, name),
                                       (char *)file, line});
    return run->regions->len - 1;
}

static guint32 append_counter(struct run *run, const char *name, const char *unit, bool is_total)
{
    struct counter *counter = g_new(struct counter, 1);

    *counter = (struct counter){clean(name), clean(unit), is_total};
    g_ptr_array_add(run->counters, counter);
    return run->counters->len - 1;
}

guint32 import_counter(struct run *run, const char *name, const char *unit, bool is_total)
{
    char *key = g_strdup_printf("%d%s\n%s", is_total, name, unit);

    return find_or_claim(run->source->counters_by_name, key, run->counters->len)
               ?: append_counter(run, name, unit, is_total);
}

static guint32 add_file(struct run *run, const char *path)
{
    guint32 index = find_or_claim(run->source->files_by_path, g_strdup(path), run->files->len);

    if (!index)
        g_ptr_array_add(run->files, clean(path));
    return index ? index : run->files->len - 1;
}

/* A process's own tables begin after the fixed numbers. */
static void set_number(GArray *numbers, guint32 number, guint32 index)
{
    if (number < TAUT_REGION_MORE)
        return;
    if (numbers->len <= number - TAUT_REGION_MORE)
        g_array_set_size(numbers, number - TAUT_REGION_MORE + 1);
    g_array_index(numbers, guint32, number - TAUT_REGION_MORE) = index;
}

static guint32 index_of(const GArray *numbers, guint64 number)
{
    guint64 place = number - TAUT_REGION_MORE;

    return place < numbers->len ? g_array_index(numbers, guint32, place) : 0;
}

void source_take_name(struct run *run, struct process *process, guint32 number, const char *group,
                      const char *name)
{
    bool is_total = strcmp(group, TAUT_GROUP_TOTAL) == 0;

    if (number < TAUT_REGION_MORE && run->source->fixed_regions[number])
        return;
    if (strcmp(group, TAUT_GROUP_FILE) == 0) {
        set_number(process->source->files, number, add_file(run, name));
        return;
    }

    g_auto(GStrv) parts = g_strsplit(name, "\t", 3);
    guint count = g_strv_length(parts);
    const char *text = count > 0 ? parts[0] : "", *second = count > 1 ? parts[1] : "";

    if (is_total || strcmp(group, TAUT_GROUP_VALUE) == 0) {
        set_number(process->source->counters, number, import_counter(run, text, second, is_total));
        return;
    }

    guint64 line = count > 2 ? g_ascii_strtoull(parts[2], NULL, 10) : 0;
    guint32 index = import_region(run, group, text, second, (int)MIN(line, G_MAXINT));

    if (strpbrk(text, TAUT_NAME_FUNCTION TAUT_NAME_PLACE))
        g_hash_table_insert(run->source->patterns, GUINT_TO_POINTER(index), g_strdup(text));
    set_number(process->source->regions, number, index);
    if (number < TAUT_REGION_MORE)
        run->source->fixed_regions[number] = index;
}

guint32 source_region(const struct run *run, const struct process *process, guint32 number)
{
    if (number == TAUT_REGION_MORE)
        return MORE_REGIONS;
    return (number < TAUT_REGION_MORE ? run->source->fixed_regions[number]
                                      : index_of(process->source->regions, number))
               ?: UNNAMED_REGION;
}

guint32 source_counter(const struct process *process, guint32 number)
{
    return index_of(process->source->counters, number);
}

guint32 source_file(const struct process *process, guint64 number)
{
    return index_of(process->source->files, number);
}

guint32 source_region_at(const struct run *run, const struct process *process, guint32 number,
                         guint32 site)
{
    guint32 region = source_region(run, process, number);

    return GPOINTER_TO_UINT(
               g_hash_table_lookup(run->source->regions_by_site, pair_key(region, site)))
               ?: region;
}

static char *complete(struct run *run, const char *pattern, guint32 site, const char *function)
{
    GString *name = g_string_new(NULL);
    g_autofree char *place = sites_describe(run->sites, site);

    for (const char *at = pattern; *at; at++) {
        if (*at == *TAUT_NAME_FUNCTION)
            g_string_append(name, function);
        else if (*at == *TAUT_NAME_PLACE)
            g_string_append(name, place);
        else
            g_string_append_c(name, *at);
    }
    return g_string_free(name, FALSE);
}

bool source_is_pattern(const struct run *run, guint32 region)
{
    return g_hash_table_contains(run->source->patterns, GUINT_TO_POINTER(region));
}

void source_name_by_site(struct run *run, const struct process *process,
                         const struct taut_entry *entry)
{
    guint32 general = source_region(run, process, entry->region);
    const char *pattern = g_hash_table_lookup(run->source->patterns, GUINT_TO_POINTER(general));
    guint32 site = pattern ? source_site(run, process, entry->site) : SITE_UNKNOWN;

    if (site == SITE_UNKNOWN ||
        g_hash_table_contains(run->source->regions_by_site, pair_key(general, site)))
        return;

    const struct region *region = run_region(run, general);
    const struct site_name *place = sites_name(run->sites, site);
    /* A function is one region, wherever in it the samples fall. */
    bool is_anywhere = region->role == REGION_SAMPLE;
    const char *function = is_anywhere ? sites_function(run->sites, site) : place->function;
    /* By its other name, a sample in MPI's own code cannot be counted as a call in any viewer. */
    g_autofree char *alias =
        is_anywhere && g_str_has_prefix(function, "MPI_") ? g_strconcat("P", function, NULL) : NULL;
    g_autofree char *name = complete(run, pattern, site, alias ? alias : function);
    guint32 named = import_region(run, region->group, name, is_anywhere ? "" : place->file,
                                  is_anywhere ? 0 : place->line);

    g_hash_table_insert(run->source->regions_by_site, pair_key(general, site),
                        GUINT_TO_POINTER(named));
}

static void region_free(void *data)
{
    struct region *region = data;

    g_free(region->name);
    g_free(region->group);
    g_free(region->file);
    g_free(region);
}

static void counter_free(void *data)
{
    struct counter *counter = data;

    g_free(counter->name);
    g_free(counter->unit);
    g_free(counter);
}

static GHashTable *table_by_text(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void source_begin_names(struct run *run)
{
    struct run_source *source = run->source;

    run->regions = g_ptr_array_new_with_free_func(region_free);
    run->counters = g_ptr_array_new_with_free_func(counter_free);
    run->files = g_ptr_array_new_with_free_func(g_free);
    source->regions_by_name = table_by_text();
    source->counters_by_name = table_by_text();
    source->files_by_path = table_by_text();
    source->patterns = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    source->regions_by_site = g_hash_table_new(pair_hash, NULL);
    append_region(run, (struct region){"(application)", "application", .role = REGION_APPLICATION});
    append_region(run, (struct region){"(not traced)", "taut", .role = REGION_NOT_TRACED});
    append_region(run, (struct region){"(name lost)", "unknown", .role = REGION_OTHER});
    append_region(run, (struct region){TAUT_NAME_MORE, "unknown", .role = REGION_OTHER});
    append_counter(run, "(name lost)", "", false);
    g_ptr_array_add(run->files, g_strdup(""));
}

void source_free_names(struct run *run)
{
    struct run_source *source = run->source;

    g_hash_table_unref(source->regions_by_name);
    g_hash_table_unref(source->counters_by_name);
    g_hash_table_unref(source->files_by_path);
    g_hash_table_unref(source->patterns);
    g_hash_table_unref(source->regions_by_site);
    g_ptr_array_unref(run->regions);
    g_ptr_array_unref(run->counters);
    g_ptr_array_unref(run->files);
}
