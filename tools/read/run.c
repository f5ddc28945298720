#include "tools/read/run.h"

#include <string.h>
#include <unistd.h>

#include "tools/read/sites.h"
#include "tools/read/source.h"

enum { MAX_OPEN_FILES = 256, MAX_NOTES = 50 };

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

void run_note(struct run *run, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = run_clean_text(raw, strlen(raw));

    if (run->notes->len < MAX_NOTES &&
        !g_ptr_array_find_with_equal_func(run->notes, text, g_str_equal, NULL))
        g_ptr_array_add(run->notes, g_steal_pointer(&text));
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
        if (source->open_count++ == MAX_OPEN_FILES)
            close_files(source);
        *fd = blocks_open_file(source->paths->pdata[at.file], NULL);
    }
    return block_load(*fd, at.offset, block, payload);
}

static enum region_role role_of(const char *group, const char *name)
{
    if (strcmp(group, "taut") == 0)
        return REGION_OVERHEAD;
    if (!g_str_has_prefix(group, "mpi-"))
        return REGION_OTHER;
    return g_strv_contains((const char *[]){"MPI_Init", "MPI_Init_thread", "MPI_Finalize", NULL},
                           name)
               ? REGION_MPI_LIFETIME
               : REGION_MPI;
}

static void append_region(struct run *run, const char *group, const char *name,
                          enum region_role role)
{
    struct region *region = g_new(struct region, 1);

    *region =
        (struct region){run_clean_text(name, G_MAXSIZE), run_clean_text(group, G_MAXSIZE), role};
    g_ptr_array_add(run->regions, region);
}

guint32 source_add_region(struct run *run, const char *group, const char *name)
{
    guint32 index = GPOINTER_TO_UINT(g_hash_table_lookup(run->source->regions_by_name, name));

    if (!index) {
        index = run->regions->len;
        append_region(run, group, name, role_of(group, name));
        g_hash_table_insert(run->source->regions_by_name, g_strdup(name), GUINT_TO_POINTER(index));
    }
    return index;
}

enum { UNNAMED_REGION = REGION_NOT_TRACED + 1 };

static guint32 region_in(const GArray *regions, guint32 number)
{
    return number < regions->len ? g_array_index(regions, guint32, number) : 0;
}

guint32 source_region(const struct run *run, const struct process *process, guint32 number)
{
    guint32 index = region_in(process->source->regions, number);

    if (!index)
        index = region_in(run->source->any_regions, number);
    return index ? index : UNNAMED_REGION;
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
    thread->source->chunks = g_array_new(FALSE, FALSE, sizeof(struct chunk_location));
    g_ptr_array_add(process->threads, thread);
    return thread;
}

static void thread_free(void *data)
{
    struct thread *thread = data;

    g_array_unref(thread->source->chunks);
    g_free(thread->source);
    g_free(thread);
}

static void clear_known(void *data)
{
    g_free(((struct known_communicator *)data)->name);
}

struct process *process_new(struct node *node, guint64 id)
{
    struct process *process = g_new0(struct process, 1);

    process->node = node;
    process->threads = g_ptr_array_new_with_free_func(thread_free);
    process->source = g_new0(struct process_source, 1);
    process->source->id = id;
    process->source->regions = g_array_new(FALSE, TRUE, sizeof(guint32));
    process->source->modules = g_array_new(FALSE, FALSE, sizeof(struct mapped_module));
    process->source->communicators = g_array_new(FALSE, FALSE, sizeof(struct known_communicator));
    g_array_set_clear_func(process->source->communicators, clear_known);
    return process;
}

void process_free(void *data)
{
    struct process *process = data;

    if (!process)
        return;
    g_array_unref(process->source->regions);
    g_array_unref(process->source->modules);
    g_array_unref(process->source->communicators);
    g_free(process->source);
    g_ptr_array_unref(process->threads);
    g_free(process->program);
    g_free(process);
}

static void node_free(void *data)
{
    struct node_source *node = data;

    g_array_unref(node->task_ends);
    g_free(node->node.name);
    g_free(node);
}

static void region_free(void *data)
{
    struct region *region = data;

    g_free(region->name);
    g_free(region->group);
    g_free(region);
}

struct run *run_open(const char *dir, GError **error)
{
    g_autoptr(Run) run = g_new0(struct run, 1);

    run->dir = g_strdup(dir);
    run->nodes = g_ptr_array_new_with_free_func(node_free);
    run->processes = g_ptr_array_new_with_free_func(process_free);
    run->threads = g_ptr_array_new();
    run->regions = g_ptr_array_new_with_free_func(region_free);
    run->notes = g_ptr_array_new_with_free_func(g_free);
    run->sites = sites_new(run);
    run->source = g_new0(struct run_source, 1);
    run->source->paths = g_ptr_array_new_with_free_func(g_free);
    run->source->fds = g_array_new(FALSE, FALSE, sizeof(int));
    run->source->regions_by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    run->source->any_regions = g_array_new(FALSE, TRUE, sizeof(guint32));
    append_region(run, "application", "(application)", REGION_APPLICATION);
    append_region(run, "taut", "(not traced)", REGION_NOT_TRACED);
    append_region(run, "unknown", "(name lost)", REGION_OTHER);
    if (!source_index(run, error))
        return NULL;
    source_arrange(run);
    return g_steal_pointer(&run);
}

void run_free(struct run *run)
{
    source_free_communicators(run);
    close_files(run->source);
    g_ptr_array_unref(run->source->paths);
    g_array_unref(run->source->fds);
    g_hash_table_unref(run->source->regions_by_name);
    g_array_unref(run->source->any_regions);
    g_free(run->source);
    sites_free(run->sites);
    g_ptr_array_unref(run->notes);
    g_ptr_array_unref(run->regions);
    g_ptr_array_unref(run->threads);
    g_ptr_array_unref(run->processes);
    g_ptr_array_unref(run->nodes);
    g_free(run->dir);
    g_free(run);
}
