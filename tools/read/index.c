/* The first look at the node files: reads the definitions, and notes where the rest lies. */
#include <string.h>
#include <unistd.h>

#include "runtime/record/node_file.h"
#include "tools/read/sites.h"
#include "tools/read/source.h"

struct indexer {
    struct run *run;
    struct node_source *node;
    GHashTable *nodes, *processes, *threads;
    struct location at;
    struct taut_block block;
    GByteArray *payload;
    char *later_format; /* what to say, if a later release wrote some block */
};

static struct node_source *node_of_file(struct indexer *indexer, const char *file)
{
    const char *part = strchr(file, TAUT_PART_SEPARATOR);
    g_autofree char *name =
        run_clean_text(file, (gsize)((part ? part : strrchr(file, '.')) - file));
    struct node_source *node = g_hash_table_lookup(indexer->nodes, name);

    if (!node) {
        node = node_new(indexer->run, name);
        g_hash_table_insert(indexer->nodes, node->node.name, node);
    }
    return node;
}

static struct process *process_of_block(struct indexer *indexer)
{
    struct process *process = g_hash_table_lookup(indexer->processes, &indexer->block.process);

    if (!process) {
        process = process_new(&indexer->node->node, indexer->block.process);
        g_ptr_array_add(indexer->run->processes, process);
        g_hash_table_insert(indexer->processes, &process->source->id, process);
    }
    return process;
}

static guint hash_thread(gconstpointer key)
{
    const struct thread *thread = key;

    return g_direct_hash(thread->process) + thread->number;
}

static gboolean is_same_thread(gconstpointer a, gconstpointer b)
{
    const struct thread *one = a, *other = b;

    return one->process == other->process && one->number == other->number;
}

static struct thread *thread_of_block(struct indexer *indexer)
{
    struct thread key = {.process = process_of_block(indexer), .number = indexer->block.thread};
    struct thread *thread = g_hash_table_lookup(indexer->threads, &key);

    if (!thread) {
        thread = thread_new(key.process, key.number);
        g_hash_table_add(indexer->threads, thread);
    }
    return thread;
}

static void take_process(struct indexer *indexer, const void *payload)
{
    const struct taut_process_block *block = payload;
    struct process_source *process = process_of_block(indexer)->source;

    node_clock_add(&indexer->node->clock, &block->started);
    node_clock_add(&indexer->node->clock, &block->latest);
    if (process->has_block && process->block_sequence > indexer->block.sequence)
        return;
    process->has_block = true;
    process->block_sequence = indexer->block.sequence;
    process->block = *block;
}

static void take_regions(struct indexer *indexer, const void *payload)
{
    struct process *process = process_of_block(indexer);
    const char *at = (const char *)payload + sizeof(guint32);
    const char *end = (const char *)payload + indexer->block.length;

    for (guint32 number = *(const guint32 *)payload; at < end && number <= G_MAXUINT16; number++) {
        const char *name = at + strlen(at) + 1;

        source_take_name(indexer->run, process, number, at, name);
        at = name + strlen(name) + 1;
    }
}

static void take_thread(struct indexer *indexer, const void *payload)
{
    const struct taut_thread_block *block = payload;
    const char *name = (const char *)(block + 1);
    struct thread *thread = thread_of_block(indexer);

    thread->lane = MIN(block->lane, TAUT_LANE_READINGS);
    thread->source->owner = block->owner;
    g_free(thread->name);
    thread->name = *name ? run_clean_text(name, G_MAXSIZE) : NULL;
}

static void take_metadata(struct indexer *indexer, const void *payload)
{
    import_attribute(process_of_block(indexer), payload,
                     (const char *)payload + strlen(payload) + 1);
}

static void take_module(struct indexer *indexer, const void *payload)
{
    const struct taut_module_block *block = payload;
    struct mapped_module mapped = {
        block->start, block->end, block->bias,
        sites_add_module(indexer->run->sites, (const char *)(block + 1), block->build_id,
                         MIN(block->build_id_length, sizeof block->build_id))};

    GArray *modules = process_of_block(indexer)->source->modules;

    for (guint i = 0; i < modules->len; i++) {
        const struct mapped_module *known = &g_array_index(modules, struct mapped_module, i);

        if (known->start == mapped.start && known->module == mapped.module)
            return;
    }
    g_array_append_val(modules, mapped);
}

static void take_communicator(struct indexer *indexer, const void *payload)
{
    const struct taut_communicator_block *block = payload;
    const char *name = (const char *)(block + 1);
    struct known_communicator known = {*block, *name ? run_clean_text(name, G_MAXSIZE) : NULL};

    g_array_append_val(process_of_block(indexer)->source->communicators, known);
}

static void take_profile(struct indexer *indexer, const void *payload)
{
    const struct taut_profile_block *profile = payload;
    struct thread_source *thread = thread_of_block(indexer)->source;
    bool is_final = indexer->block.flags & TAUT_BLOCK_LAST;

    node_clock_add(&indexer->node->clock, &profile->saved);
    if (thread->has_final_profile ||
        (!is_final && thread->profile.saved.monotonic_ns > profile->saved.monotonic_ns))
        return;
    thread->has_profile = true;
    thread->has_final_profile = is_final;
    thread->profile_at = indexer->at;
    thread->profile = *profile;
}

static void take_clock(struct indexer *indexer, const void *payload)
{
    node_clock_add(&indexer->node->clock, payload);
}

static void take_node_end(struct indexer *indexer, const void *payload)
{
    const struct taut_clock_sample *sample = payload;
    struct node_source *node = indexer->node;

    node_clock_add(&node->clock, sample);
    g_array_append_val(node->savings, sample->monotonic_ns);
    g_array_append_vals(node->task_ends, sample + 1, indexer->block.count);
}

static void take_note(struct indexer *indexer, const void *payload)
{
    run_note(indexer->run, "%s", (const char *)payload);
}

/* A type that is not here is passed over. */
static const struct {
    void (*take)(struct indexer *indexer, const void *payload);
    gsize fixed_size, item_size;
} takers[] = {
    [TAUT_BLOCK_PROCESS] = {take_process, sizeof(struct taut_process_block), 0},
    [TAUT_BLOCK_REGIONS] = {take_regions, sizeof(guint32), 0},
    [TAUT_BLOCK_MODULE] = {take_module, sizeof(struct taut_module_block), 0},
    [TAUT_BLOCK_COMMUNICATOR] = {take_communicator, sizeof(struct taut_communicator_block), 0},
    [TAUT_BLOCK_PROFILE] = {take_profile, sizeof(struct taut_profile_block), TAUT_ENTRY_BYTES_1},
    [TAUT_BLOCK_CLOCK] = {take_clock, sizeof(struct taut_clock_sample), 0},
    [TAUT_BLOCK_NODE_END] = {take_node_end, sizeof(struct taut_clock_sample),
                             sizeof(struct taut_task_end)},
    [TAUT_BLOCK_NOTE] = {take_note, 0, 0},
    [TAUT_BLOCK_THREAD] = {take_thread, sizeof(struct taut_thread_block), 0},
    [TAUT_BLOCK_METADATA] = {take_metadata, 0, 0},
};

/* False if the block is damaged. Events are checked only when they are read. */
static bool take_block(struct indexer *indexer, const struct block_scan *scan)
{
    struct taut_block *block = &indexer->block;
    guint8 type = block->type;

    if (type == TAUT_BLOCK_EVENTS) {
        struct chunk_location chunk = {indexer->at, block->sequence,
                                       MIN(block->count, TAUT_CHUNK_BYTES), block->flags};

        g_array_append_val(thread_of_block(indexer)->source->chunks, chunk);
    } else if (type < G_N_ELEMENTS(takers) && takers[type].take) {
        if (!block_scan_load(scan, block, indexer->payload) ||
            block->length < takers[type].fixed_size + block->count * takers[type].item_size)
            return false;
        takers[type].take(indexer, indexer->payload->data);
    }
    return true;
}

static void note_later_format(struct indexer *indexer, const char *name)
{
    g_free(indexer->later_format);
    indexer->later_format = g_strdup_printf(
        "record/%s has format %u, from a later Taut; this one reads up to format %u", name,
        indexer->block.version, TAUT_FORMAT_VERSION);
    indexer->run->is_damaged = true;
    run_note(indexer->run, "%s", indexer->later_format);
}

static void index_blocks(struct indexer *indexer, int fd, const char *name)
{
    struct block_scan scan = {.fd = fd};

    while (block_scan_next(&scan)) {
        indexer->block = scan.block;
        indexer->at.offset = scan.offset;
        if (block_is_from_later_release(&scan.block)) {
            note_later_format(indexer, name);
            continue;
        }
        if (block_is_stub(&scan.block))
            indexer->node->has_torn_blocks = true;
        scan.damaged += !take_block(indexer, &scan) && !block_is_stub(&scan.block);
    }
    if (scan.damaged && g_str_has_suffix(name, TAUT_RAW_SUFFIX))
        indexer->node->has_torn_blocks = true;
    else if (scan.damaged)
        indexer->node->is_damaged = true;
}

/* A kill may cut a write short, which the live file makes good. With no kill, it is damage. */
static void note_damaged_nodes(struct run *run)
{
    bool *saw_kill = g_new0(bool, run->nodes->len + 1);

    for (guint i = 0; i < run->processes->len; i++) {
        const struct process *process = run->processes->pdata[i];

        saw_kill[process->node->index] |= !(process->source->block.flags & TAUT_PROCESS_EXITED);
    }
    for (guint i = 0; i < run->nodes->len; i++) {
        const struct node_source *node = run->nodes->pdata[i];

        if (node->is_damaged || (node->has_torn_blocks && !saw_kill[i])) {
            run->is_damaged = true;
            run_note(run, "the record of %s is damaged; what could be read of it is used",
                     node->node.name);
        }
    }
    g_free(saw_kill);
}

static void index_file(struct indexer *indexer, const char *name)
{
    struct run_source *source = indexer->run->source;
    char *path = g_build_filename(indexer->run->dir, "record", name, NULL);
    g_autoptr(GError) trouble = NULL;
    int fd = blocks_open_file(path, &trouble), unopened = -1;

    indexer->at.file = source->paths->len;
    g_ptr_array_add(source->paths, path);
    g_array_append_val(source->fds, unopened);
    if (fd < 0) {
        indexer->run->is_damaged = true;
        run_note(indexer->run, "%s", trouble->message);
        return;
    }
    indexer->node = node_of_file(indexer, name);
    index_blocks(indexer, fd, name);
    close(fd);
}

bool source_index(struct run *run, GError **error)
{
    g_autoptr(GPtrArray) names = blocks_list_files(run->dir, error);
    g_autoptr(GHashTable) nodes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) processes = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) threads = g_hash_table_new(hash_thread, is_same_thread);
    g_autoptr(GByteArray) payload = g_byte_array_new();
    struct indexer indexer = {
        .run = run, .nodes = nodes, .processes = processes, .threads = threads, .payload = payload};

    if (!names)
        return false;
    for (guint i = 0; i < names->len; i++)
        index_file(&indexer, names->pdata[i]);
    note_damaged_nodes(run);

    g_autofree char *later_format = indexer.later_format;

    return !later_format || run->processes->len > 0 || fail(error, "%s", later_format);
}
