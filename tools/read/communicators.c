/* The run's communicators, from what each member recorded of them. */
#include "tools/read/source.h"

struct identified {
    struct communicator communicator;
    guint64 id;
    guint world;
};

static guint hash_identity(gconstpointer key)
{
    const struct identified *identified = key;

    return (guint)identified->id + identified->world;
}

static gboolean is_same_identity(gconstpointer a, gconstpointer b)
{
    const struct identified *one = a, *other = b;

    return one->id == other->id && one->world == other->world;
}

static void communicator_free(void *data)
{
    struct communicator *communicator = data;

    g_ptr_array_unref(communicator->members);
    g_array_unref(communicator->member_ranks);
    g_byte_array_unref(communicator->member_sides);
    g_free(communicator->name);
    g_free(communicator);
}

static struct identified *append(struct run *run, char *name)
{
    struct identified *added = g_new0(struct identified, 1);

    added->communicator =
        (struct communicator){run->communicators->len, name, .members = g_ptr_array_new(),
                              .member_ranks = g_array_new(FALSE, FALSE, sizeof(gint32)),
                              .member_sides = g_byte_array_new()};
    g_ptr_array_add(run->communicators, added);
    return added;
}

static void take(struct run *run, struct process *process, struct known_communicator *known)
{
    const struct taut_communicator_block *block = &known->block;
    struct identified key = {.id = block->id, .world = process->world};
    struct identified *found = g_hash_table_lookup(run->source->communicators_by_id, &key);

    if (!found) {
        const struct region *maker = run_region(run, source_region(run, process, block->region));

        found = append(run, g_strdup_printf("#%u%s%s", run->communicators->len,
                                            block->region ? " by " : "",
                                            block->region ? maker->name : ""));
        found->id = key.id;
        found->world = key.world;
        found->communicator.size = (guint)block->size + (guint)block->remote_size;
        found->communicator.is_world = block->id == TAUT_COMMUNICATOR_WORLD;
        found->communicator.is_inter = block->remote_size > 0;
        found->communicator.parent = source_communicator(run, process, block->parent);
        if (found->communicator.parent->index == 0)
            found->communicator.parent = NULL;
        g_hash_table_add(run->source->communicators_by_id, found);
    }

    GPtrArray *members = found->communicator.members;

    if (members->len == 0 || members->pdata[members->len - 1] != process) {
        g_ptr_array_add(members, process);
        g_array_append_val(found->communicator.member_ranks, block->rank);
        g_byte_array_append(found->communicator.member_sides, &(guint8){block->side != 0}, 1);
    }
    if (known->name) {
        g_free(found->communicator.name);
        found->communicator.name = g_steal_pointer(&known->name);
    }
}

void source_gather_communicators(struct run *run)
{
    run->communicators = g_ptr_array_new_with_free_func(communicator_free);
    run->source->communicators_by_id = g_hash_table_new(hash_identity, is_same_identity);
    append(run, g_strdup("(none)"));
    for (guint i = 0; i < run->processes->len; i++) {
        struct process *process = run->processes->pdata[i];
        g_autoptr(GArray) known = g_steal_pointer(&process->source->communicators);

        for (guint k = 0; k < known->len; k++)
            take(run, process, &g_array_index(known, struct known_communicator, k));
    }
}

void source_free_communicators(struct run *run)
{
    g_clear_pointer(&run->source->communicators_by_id, g_hash_table_unref);
    g_clear_pointer(&run->communicators, g_ptr_array_unref);
}

const struct communicator *source_communicator(const struct run *run, const struct process *process,
                                               guint64 id)
{
    struct identified key = {.id = id, .world = process->world};
    const struct communicator *found =
        id ? g_hash_table_lookup(run->source->communicators_by_id, &key) : NULL;

    return found ? found : run->communicators->pdata[0];
}
