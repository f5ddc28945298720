#include "tools/read/outcomes.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "tools/read/deadline.h"
#include "tools/read/decoder.h"
#include "tools/read/source.h"

enum { PAGE_OUTCOMES = 256 };

/* More requests than a process could make in a year; a number beyond it is damage. */
#define MAX_REQUEST ((guint64)1 << 48)

/* A process's outcomes, by request number, of which one page is in memory. */
struct table {
    guint64 page_number;
    bool is_dirty;
    GHashTable *stored; /* one more than a page's number, to one more than its place in the file */
    struct outcome page[PAGE_OUTCOMES];
};

struct outcomes {
    guint table_count;
    struct table **tables; /* by process; NULL for one with nothing in doubt */
    int fd;
    gsize page_count;
    struct deadline deadline;
    GError *error;
};

static off_t offset_of(gpointer place)
{
    return (off_t)((GPOINTER_TO_SIZE(place) - 1) * PAGE_OUTCOMES * sizeof(struct outcome));
}

static void store_page(struct outcomes *outcomes, struct table *table)
{
    gpointer key = GSIZE_TO_POINTER(table->page_number + 1);

    table->is_dirty = false;
    if (outcomes->fd < 0 && !outcomes->error) {
        g_autofree char *path = NULL;

        outcomes->fd = g_file_open_tmp("taut-XXXXXX", &path, &outcomes->error);
        if (path)
            unlink(path);
    }
    if (outcomes->error)
        return;
    if (!g_hash_table_contains(table->stored, key))
        g_hash_table_insert(table->stored, key, GSIZE_TO_POINTER(++outcomes->page_count));
    errno = ENOSPC;
    if (pwrite(outcomes->fd, table->page, sizeof table->page,
               offset_of(g_hash_table_lookup(table->stored, key))) != sizeof table->page)
        fail_errno(&outcomes->error, "cannot write a temporary file in %s", g_get_tmp_dir());
}

static struct outcome *cell_of(struct outcomes *outcomes, struct table *table, guint64 request)
{
    guint64 page_number = request % MAX_REQUEST / PAGE_OUTCOMES;

    if (page_number != table->page_number) {
        if (table->is_dirty)
            store_page(outcomes, table);

        gpointer place = g_hash_table_lookup(table->stored, GSIZE_TO_POINTER(page_number + 1));

        table->page_number = page_number;
        if (!place || pread(outcomes->fd, table->page, sizeof table->page, offset_of(place)) !=
                          sizeof table->page)
            memset(table->page, 0, sizeof table->page);
    }
    return &table->page[request % PAGE_OUTCOMES];
}

static void set(struct outcomes *outcomes, struct table *table, guint64 request,
                struct outcome outcome)
{
    *cell_of(outcomes, table, request) = outcome;
    table->is_dirty = true;
}

static void learn(struct outcomes *outcomes, struct table *table, GHashTable *cancelling,
                  const struct operation *operation)
{
    switch (operation->type) {
    case OPERATION_CANCEL:
        g_hash_table_add(cancelling, GSIZE_TO_POINTER(operation->request));
        return;
    case OPERATION_CANCELLED:
        set(outcomes, table, operation->request, (struct outcome){.type = OUTCOME_CANCELLED});
        break;
    case OPERATION_COMPLETE_WILD:
        set(outcomes, table, operation->request,
            (struct outcome){OUTCOME_MATCHED, operation->peer, (gint32)operation->tag});
        break;
    case OPERATION_COMPLETE:
    case OPERATION_COMPLETE_SHORT:
        break;
    default:
        return;
    }
    if (g_hash_table_size(cancelling))
        g_hash_table_remove(cancelling, GSIZE_TO_POINTER(operation->request));
}

static struct table *look_ahead(struct outcomes *outcomes, const struct run *run,
                                const struct process *process)
{
    struct table *table = g_new0(struct table, 1);
    g_autoptr(GHashTable) cancelling = g_hash_table_new(NULL, NULL);
    GHashTableIter unsettled;
    gpointer request;

    table->stored = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < process->threads->len; i++) {
        struct decoder decoder;

        decoder_init(&decoder, run, process->threads->pdata[i]);
        while (!deadline_stops(&outcomes->deadline) && decoder_next(&decoder))
            for (guint k = 0; k < decoder.call.operation_count; k++)
                learn(outcomes, table, cancelling, &decoder.call.operations[k]);
        decoder_clear(&decoder);
    }
    g_hash_table_iter_init(&unsettled, cancelling);
    while (g_hash_table_iter_next(&unsettled, &request, NULL))
        if (cell_of(outcomes, table, GPOINTER_TO_SIZE(request))->type == OUTCOME_NONE)
            set(outcomes, table, GPOINTER_TO_SIZE(request),
                (struct outcome){.type = OUTCOME_IN_DOUBT});
    /* A table of one page needs no file; any other must not be written once it is being read. */
    if (table->is_dirty && (table->page_number > 0 || g_hash_table_size(table->stored) > 0))
        store_page(outcomes, table);
    if (outcomes->deadline.is_missed && !outcomes->error)
        fail_out_of_time(&outcomes->error);
    return table;
}

static bool has_doubts(const struct process *process)
{
    for (guint i = 0; i < process->threads->len; i++) {
        const GArray *chunks = ((const struct thread *)process->threads->pdata[i])->source->chunks;

        for (guint k = 0; k < chunks->len; k++)
            if (g_array_index(chunks, struct chunk_location, k).flags & TAUT_BLOCK_DOUBTFUL)
                return true;
    }
    return false;
}

struct outcomes *outcomes_find(const struct run *run, gint64 deadline, GError **error)
{
    struct outcomes *outcomes = g_new0(struct outcomes, 1);

    outcomes->fd = -1;
    outcomes->deadline.time = deadline;
    outcomes->table_count = run->processes->len;
    outcomes->tables = g_new0(struct table *, outcomes->table_count);
    for (guint i = 0; i < outcomes->table_count && !outcomes->error; i++)
        if (has_doubts(run->processes->pdata[i]))
            outcomes->tables[i] = look_ahead(outcomes, run, run->processes->pdata[i]);
    if (!outcomes->error)
        return outcomes;
    g_propagate_error(error, g_steal_pointer(&outcomes->error));
    outcomes_free(outcomes);
    return NULL;
}

void outcomes_free(struct outcomes *outcomes)
{
    for (guint i = 0; i < outcomes->table_count; i++) {
        if (outcomes->tables[i])
            g_hash_table_unref(outcomes->tables[i]->stored);
        g_free(outcomes->tables[i]);
    }
    if (outcomes->fd >= 0)
        close(outcomes->fd);
    g_free(outcomes->tables);
    g_free(outcomes);
}

bool outcomes_exist(const struct outcomes *outcomes, const struct process *process)
{
    return outcomes->tables[process->index];
}

struct outcome outcomes_get(struct outcomes *outcomes, const struct process *process,
                            guint64 request)
{
    struct table *table = outcomes->tables[process->index];

    if (table->is_dirty && request >= PAGE_OUTCOMES)
        return (struct outcome){.type = OUTCOME_NONE};
    return *cell_of(outcomes, table, request);
}
