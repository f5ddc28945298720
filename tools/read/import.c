#include "tools/read/import.h"

#include <string.h>

#include "tools/pair_keys.h"
#include "tools/read/source.h"

enum { MAX_ATTRIBUTES = 1000 };

static struct node *node_named(struct run *run, const char *host)
{
    g_autofree char *name = run_clean_text(host, G_MAXSIZE);
    struct node *node = g_hash_table_lookup(run->source->imported_nodes, name);

    if (!node) {
        node = &node_new(run, name)->node;
        node->is_saved = true;
        g_hash_table_insert(run->source->imported_nodes, node->name, node);
    }
    return node;
}

struct thread *import_thread(struct run *run, guint rank, guint context, guint number,
                             const char *host)
{
    struct run_source *source = run->source;
    struct process *process =
        g_hash_table_lookup(source->imported_processes, pair_key(rank, context));

    if (!process) {
        process = process_new(NULL, run->processes->len);
        process->rank = rank;
        process->number = context;
        g_ptr_array_add(run->processes, process);
        g_hash_table_insert(source->imported_processes, pair_key(rank, context), process);
    }
    if (host && !process->node)
        process->node = node_named(run, host);

    gpointer key = pair_key((guint32)process->source->id, number);
    struct thread *thread = g_hash_table_lookup(source->imported_threads, key);

    if (!thread) {
        thread = thread_new(process, number);
        g_hash_table_insert(source->imported_threads, key, thread);
    }
    return thread;
}

void import_attribute(struct process *process, const char *key, const char *value)
{
    struct attribute added = {run_clean_text(key, G_MAXSIZE), run_clean_text(value, G_MAXSIZE)};

    for (guint i = 0; i < process->metadata->len; i++)
        if (strcmp(g_array_index(process->metadata, struct attribute, i).key, added.key) == 0)
            g_array_remove_index(process->metadata, i);
    if (process->metadata->len == MAX_ATTRIBUTES)
        g_array_remove_index(process->metadata, MAX_ATTRIBUTES - 1);
    g_array_append_val(process->metadata, added);
}

static int by_rank(gconstpointer a, gconstpointer b)
{
    const struct process *one = *(struct process *const *)a, *other = *(struct process *const *)b;

    return COMPARE(one->rank, other->rank) ?: COMPARE(one->number, other->number);
}

static void complete_process(struct run *run, struct process *process)
{
    const char *program = process_attribute(process, "Executable");
    const char *pid = process_attribute(process, "pid");
    bool is_whole = true;

    process_sort_threads(process);
    process->main_thread = process->threads->pdata[0];
    process->start = process->main_thread->start;
    for (guint i = 0; i < process->threads->len; i++) {
        const struct thread *thread = process->threads->pdata[i];

        process->start = MIN(process->start, thread->start);
        process->end = MAX(process->end, thread->end);
        process->uses_mpi |= thread->uses_mpi;
        is_whole &= thread->is_whole;
    }
    if (!process->node)
        process->node = node_named(run, "unknown");
    process->program = g_path_get_basename(program ? program : "program");
    process->pid = pid ? (int)MIN(g_ascii_strtoull(pid, NULL, 10), G_MAXINT) : 0;
    process->world = process->uses_mpi;
    process->ending = is_whole ? ENDING_EXIT : ENDING_UNKNOWN;
    process->finalized = is_whole;
    if (process->work_end <= process->work_start) {
        process->work_start = process->main_thread->start;
        process->work_end = process->main_thread->end;
    }
    run->rank_count = MAX(run->rank_count, process->rank + 1);
    run->elapsed = MAX(run->elapsed, process->end);
}

static void add_world(struct run *run)
{
    for (guint i = 0; i < run->processes->len; i++) {
        struct process *process = run->processes->pdata[i];
        struct known_communicator world = {{TAUT_COMMUNICATOR_WORLD, .rank = (gint32)process->rank,
                                            .size = (gint32)run->rank_count},
                                           NULL};

        if (!process->uses_mpi)
            continue;
        world.name = g_strdup("MPI_COMM_WORLD");
        g_array_append_val(process->source->communicators, world);
    }
    source_gather_communicators(run);
}

static bool try_importer(struct run *run, const struct importer *importer, const char *const *paths,
                         GError **error)
{
    GError *trouble = NULL;
    void *data = importer->open(run, paths, &trouble);

    if (data)
        *(importer->begin ? &run->source->trace : &run->source->profile) =
            (struct imported){importer, data};
    if (trouble)
        g_propagate_error(error, trouble);
    return !trouble;
}

struct run *import_open(const char *const *paths, const struct importer *only, GError **error)
{
    /* The trace goes first, since its times are the exact ones. */
    const struct importer *const importers[] = {&importer_tau_trace, &importer_tau_profile};
    g_autofree char *dir = g_file_test(paths[0], G_FILE_TEST_IS_DIR) ? g_strdup(paths[0])
                                                                     : g_path_get_dirname(paths[0]);
    g_autoptr(GHashTable) processes = g_hash_table_new(pair_hash, NULL);
    g_autoptr(GHashTable) threads = g_hash_table_new(pair_hash, NULL);
    g_autoptr(GHashTable) nodes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(Run) run = run_new(dir);

    run->is_imported = true;
    run->source->imported_processes = processes;
    run->source->imported_threads = threads;
    run->source->imported_nodes = nodes;
    for (gsize i = 0; i < G_N_ELEMENTS(importers); i++)
        if ((!only || only == importers[i]) && !try_importer(run, importers[i], paths, error))
            return NULL;
    if (run->processes->len == 0) {
        fail(error, "%s holds no %s", paths[0],
             !only         ? "record/ of Taut's, and no profile or trace of TAU's"
             : only->begin ? "trace of TAU's"
                           : "profile of TAU's");
        return NULL;
    }
    g_ptr_array_sort(run->processes, by_rank);
    for (guint i = 0; i < run->processes->len; i++)
        complete_process(run, run->processes->pdata[i]);
    add_world(run);
    source_list_lines(run);
    return g_steal_pointer(&run);
}

void *import_data(const struct run *run, const struct importer *importer)
{
    const struct imported *part = importer->begin ? &run->source->trace : &run->source->profile;

    return part->importer == importer ? part->data : NULL;
}
