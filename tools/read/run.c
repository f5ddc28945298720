#include "tools/read/run.h"

#include <string.h>
#include <unistd.h>

#include "tools/read/sites.h"
#include "tools/read/source.h"

enum { MAX_OPEN_FILES = 256, MOST_NOTES_ALIKE = 20 };

char *run_clean_text(const char *bytes, gsize length)
{
    char *text = g_utf8_make_valid(bytes, (gssize)strnlen(bytes, length));

    for (char *at = text, *next; *at; at = next) {
        next = g_utf8_next_char(at);
        if (g_unichar_iscntrl(g_utf8_get_char(at)))
            memset(at, '?', (gsize)(next - at));
    }
    return text;
}

void run_note_from(const char *origin, struct run *run, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = run_clean_text(raw, strlen(raw));

    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(run->source->note_counts, origin));

    if (count > MOST_NOTES_ALIKE ||
        g_ptr_array_find_with_equal_func(run->notes, text, g_str_equal, NULL))
        return;
    g_hash_table_insert(run->source->note_counts, (char *)origin, GUINT_TO_POINTER(count + 1));
    g_ptr_array_add(
        run->notes,
        g_strconcat(text, count == MOST_NOTES_ALIKE ? " (any more like this are left out)" : "",
                    NULL));
}

static void close_files(struct run_source *source)
{
    for (guint i = 0; i < source->fds->len; i++) {
        int *fd = &g_array_index(source->fds, int, i);

        if (*fd >= 0)
            close(*fd);
        *fd = -1;
    }
    source->open_count = 0;
}

bool source_load(const struct run *run, struct location at, struct taut_block *block,
                 GByteArray *payload)
{
    struct run_source *source = run->source;
    int *fd = &g_array_index(source->fds, int, at.file);

    if (*fd < 0) {
        if (source->open_count >= blocks_files_to_keep(MAX_OPEN_FILES))
            close_files(source);
        source->open_count++;
        *fd = blocks_open_file(source->paths->pdata[at.file], NULL);
    }
    return block_load(*fd, at.offset, block, payload);
}

guint32 source_site(const struct run *run, const struct process *process, guint64 address)
{
    const GArray *modules = process->source->modules;
    const struct mapped_module *holder = NULL;

    for (guint i = 0; address && i < modules->len; i++) {
        const struct mapped_module *mapped = &g_array_index(modules, struct mapped_module, i);

        if (address < mapped->start || address >= mapped->end)
            continue;
        /* Libraries that were loaded there in turn cannot be told apart. */
        if (holder)
            return SITE_UNKNOWN;
        holder = mapped;
    }
    return holder ? sites_add(run->sites, holder->module, address - holder->bias) : SITE_UNKNOWN;
}

struct thread *thread_new(struct process *process, guint number)
{
    struct thread *thread = g_new0(struct thread, 1);

    thread->process = process;
    thread->number = number;
    thread->source = g_new0(struct thread_source, 1);
    thread->source->number = number;
    thread->source->chunks = g_array_new(FALSE, FALSE, sizeof(struct chunk_location));
    g_ptr_array_add(process->threads, thread);
    return thread;
}

static void thread_free(void *data)
{
    struct thread *thread = data;

    g_array_unref(thread->source->chunks);
    g_free(thread->source);
    g_free(thread->name);
    g_free(thread);
}

static void clear_known(void *data)
{
    g_free(((struct known_communicator *)data)->name);
}

static void clear_attribute(void *data)
{
    g_free(((struct attribute *)data)->key);
    g_free(((struct attribute *)data)->value);
}

struct process *process_new(struct node *node, guint64 id)
{
    struct process *process = g_new0(struct process, 1);

    process->node = node;
    process->threads = g_ptr_array_new_with_free_func(thread_free);
    process->lanes = g_ptr_array_new_with_free_func(thread_free);
    process->metadata = g_array_new(FALSE, FALSE, sizeof(struct attribute));
    g_array_set_clear_func(process->metadata, clear_attribute);
    process->source = g_new0(struct process_source, 1);
    process->source->id = id;
    process->source->regions = g_array_new(FALSE, TRUE, sizeof(guint32));
    process->source->counters = g_array_new(FALSE, TRUE, sizeof(guint32));
    process->source->files = g_array_new(FALSE, TRUE, sizeof(guint32));
    process->source->modules = g_array_new(FALSE, FALSE, sizeof(struct mapped_module));
    process->source->communicators = g_array_new(FALSE, FALSE, sizeof(struct known_communicator));
    g_array_set_clear_func(process->source->communicators, clear_known);
    return process;
}

static int by_number(gconstpointer a, gconstpointer b)
{
    return COMPARE((*(struct thread *const *)a)->number, (*(struct thread *const *)b)->number);
}

void process_sort_threads(struct process *process)
{
    g_ptr_array_sort(process->threads, by_number);
}

void process_free(void *data)
{
    struct process *process = data;

    if (!process)
        return;
    g_array_unref(process->source->regions);
    g_array_unref(process->source->counters);
    g_array_unref(process->source->files);
    g_array_unref(process->source->modules);
    g_clear_pointer(&process->source->communicators, g_array_unref);
    g_free(process->source);
    g_ptr_array_unref(process->threads);
    g_ptr_array_unref(process->lanes);
    g_array_unref(process->metadata);
    g_free(process->program);
    g_free(process);
}

static void node_free(void *data)
{
    struct node_source *node = data;

    g_array_unref(node->task_ends);
    g_array_unref(node->savings);
    g_free(node->node.name);
    g_free(node);
}

struct node_source *node_new(struct run *run, const char *name)
{
    struct node_source *node = g_new0(struct node_source, 1);

    node->node = (struct node){g_strdup(name), .index = run->nodes->len};
    node->task_ends = g_array_new(FALSE, FALSE, sizeof(struct taut_task_end));
    node->savings = g_array_new(FALSE, FALSE, sizeof(guint64));
    g_ptr_array_add(run->nodes, node);
    return node;
}

const char *process_attribute(const struct process *process, const char *key)
{
    for (guint i = 0; i < process->metadata->len; i++)
        if (strcmp(g_array_index(process->metadata, struct attribute, i).key, key) == 0)
            return g_array_index(process->metadata, struct attribute, i).value;
    return NULL;
}

struct run *run_new(const char *dir)
{
    struct run *run = g_new0(struct run, 1);

    run->dir = g_strdup(dir);
    run->nodes = g_ptr_array_new_with_free_func(node_free);
    run->processes = g_ptr_array_new_with_free_func(process_free);
    run->threads = g_ptr_array_new();
    run->lines = g_ptr_array_new();
    run->readings = g_ptr_array_new();
    run->notes = g_ptr_array_new_with_free_func(g_free);
    run->sites = sites_new(run);
    run->source = g_new0(struct run_source, 1);
    run->source->run = run;
    run->source->note_counts = g_hash_table_new(g_str_hash, g_str_equal);
    run->source->paths = g_ptr_array_new_with_free_func(g_free);
    run->source->fds = g_array_new(FALSE, FALSE, sizeof(int));
    run->source->dropped = g_ptr_array_new_with_free_func(process_free);
    source_begin_names(run);
    return run;
}

struct run *run_open(const char *path, GError **error)
{
    g_autofree char *record = g_build_filename(path, "record", NULL);

    if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(record, G_FILE_TEST_IS_DIR))
        return import_open((const char *[]){path, NULL}, NULL, error);

    g_autoptr(Run) run = run_new(path);

    if (!source_index(run, error))
        return NULL;
    source_arrange(run);
    return g_steal_pointer(&run);
}

static void release(const struct imported *imported)
{
    if (imported->importer)
        imported->importer->free(imported->data);
}

void run_free(struct run *run)
{
    release(&run->source->profile);
    release(&run->source->trace);
    source_free_communicators(run);
    source_free_names(run);
    close_files(run->source);
    g_ptr_array_unref(run->source->paths);
    g_array_unref(run->source->fds);
    g_ptr_array_unref(run->source->dropped);
    g_hash_table_unref(run->source->note_counts);
    g_free(run->source);
    sites_free(run->sites);
    g_ptr_array_unref(run->notes);
    g_ptr_array_unref(run->threads);
    g_ptr_array_unref(run->lines);
    g_ptr_array_unref(run->readings);
    g_ptr_array_unref(run->processes);
    g_ptr_array_unref(run->nodes);
    g_free(run->dir);
    g_free(run);
}

gint64 run_clock_error(const struct run *run)
{
    gint64 worst = 0;

    for (guint i = 0; i < run->nodes->len; i++)
        worst = MAX(worst, ((const struct node *)run->nodes->pdata[i])->clock_error);
    return worst;
}
