/* The archive's global definitions. Each kind is numbered from 0, and written before its use. */
#include <string.h>

#include "tools/export/export.h"
#include "tools/export/otf2/draft.h"
#include "tools/export/otf2/meaning.h"

enum { MACHINE = 0, POSIX_IO = 0, NS_PER_S = 1000000000 };
enum { LONGEST_TEXT = 200000, BYTES_OF_MEMBER = 10 };

struct definer {
    const struct otf2_draft *draft;
    const struct run *run;
    const struct archive *archive;
    OTF2_GlobalDefWriter *writer;
    GHashTable *strings; /* from a text to one more than its number */
    GHashTable *groups;  /* from the GBytes of a communicator's members to their number */
    guint cut_texts;
};

/* The library refuses a NULL writer. Strings are defined beforehand, as that may fail. */
#define DEFINE(definer, kind, ...)                                                                 \
    OTF2_GlobalDefWriter_Write##kind((definer)->archive->cause ? NULL : (definer)->writer,         \
                                     __VA_ARGS__)

static OTF2_StringRef string(struct definer *definer, const char *text)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(definer->strings, text));
    g_autofree char *cut = NULL;

    if (number)
        return number - 1;
    if (strlen(text) > LONGEST_TEXT) {
        cut = g_strdup_printf("%.*s...", (int)fitting_length(text, strlen(text), LONGEST_TEXT - 1),
                              text);
        definer->cut_texts++;
    }
    number = g_hash_table_size(definer->strings);
    g_hash_table_insert(definer->strings, g_strdup(text), GUINT_TO_POINTER(number + 1));
    DEFINE(definer, String, number, cut ? cut : text);
    return number;
}

gint64 draft_end(const struct otf2_draft *draft)
{
    gint64 end = MAX(draft->run->elapsed, draft->parts_end);

    for (guint i = 0; i < draft->run->lines->len; i++)
        end = MAX(end, MAX(draft->lines[i].calls.time, draft->lines[i].readings.time));
    return end;
}

static void define_clock(struct definer *definer)
{
    const struct run *run = definer->run;

    DEFINE(definer, ClockProperties, NS_PER_S, 0, (guint64)draft_end(definer->draft),
           run->started_unix > 0 ? (guint64)run->started_unix : OTF2_UNDEFINED_TIMESTAMP);
}

static void define_nodes(struct definer *definer)
{
    OTF2_StringRef machine = string(definer, "machine"), class = string(definer, "node");

    DEFINE(definer, SystemTreeNode, MACHINE, machine, machine, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    DEFINE(definer, SystemTreeNodeDomain, MACHINE, OTF2_SYSTEM_TREE_DOMAIN_MACHINE);
    for (guint i = 0; i < definer->run->nodes->len; i++) {
        const struct node *node = definer->run->nodes->pdata[i];
        OTF2_StringRef name = string(definer, node->name);

        DEFINE(definer, SystemTreeNode, i + 1, name, class, MACHINE);
        DEFINE(definer, SystemTreeNodeDomain, i + 1, OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
    }
}

/* A process's own group; or with a `creator`, that of its devices. */
static void define_location_group(struct definer *definer, guint id, const struct process *process,
                                  OTF2_LocationGroupRef creator)
{
    bool is_own = creator == OTF2_UNDEFINED_LOCATION_GROUP;
    g_autoptr(GString) text = g_string_new(process->uses_mpi ? "MPI " : "");

    g_string_append_printf(text, "Rank %u", process->rank);
    if (process->number)
        g_string_append_printf(text, ", process %u", process->number);
    g_string_append(text, is_own ? "" : ", devices");

    OTF2_StringRef name = string(definer, text->str);

    DEFINE(definer, LocationGroup, id, name,
           is_own ? OTF2_LOCATION_GROUP_TYPE_PROCESS : OTF2_LOCATION_GROUP_TYPE_ACCELERATOR,
           process->node->index + 1, creator);
}

static void define_locations(struct definer *definer)
{
    const struct layout *layout = &definer->draft->layout;
    guint next_group = layout->processes->len;
    guint *own = g_new(guint, next_group), *devices = g_new0(guint, next_group);

    for (guint i = 0; i < layout->processes->len; i++) {
        const struct process *process = layout->processes->pdata[i];

        own[process->index] = i;
        define_location_group(definer, i, process, OTF2_UNDEFINED_LOCATION_GROUP);
    }
    for (guint i = 0; i < definer->run->lines->len; i++) {
        const struct thread *thread = definer->run->lines->pdata[i];
        guint process = thread->process->index;
        bool is_device = thread->lane == TAUT_LANE_DEVICE;
        OTF2_StringRef name = string(definer, thread->name);

        if (is_device && !devices[process]) {
            devices[process] = next_group++;
            define_location_group(definer, devices[process], thread->process, own[process]);
        }
        DEFINE(definer, Location, layout->locations[i], name,
               is_device ? OTF2_LOCATION_TYPE_ACCELERATOR_STREAM : OTF2_LOCATION_TYPE_CPU_THREAD,
               definer->draft->lines[i].event_count, is_device ? devices[process] : own[process]);
    }
    g_free(devices);
    g_free(own);
}

static void define_regions(struct definer *definer)
{
    const GArray *labels = definer->draft->labels.things;

    for (guint i = 0; i < labels->len; i++) {
        guint label = g_array_index(labels, guint32, i);
        const struct region *region = export_label_region(definer->run, label);
        g_autofree char *text = export_label_name(definer->run, label);
        OTF2_StringRef name = string(definer, text), group = string(definer, region->group);
        OTF2_StringRef file = string(definer, region->file);
        struct meaning meaning = meaning_of(region);
        guint32 line = (guint32)MAX(region->line, 0);

        DEFINE(definer, Region, i, name, name, group, meaning.role, meaning.paradigm,
               region->role == REGION_PHASE ? OTF2_REGION_FLAG_PHASE : OTF2_REGION_FLAG_NONE, file,
               line, line);
    }
}

/* Communicators with the same members share a group. */
static OTF2_GroupRef group_of(struct definer *definer, const struct seating *seating, guint8 side)
{
    guint size = seating->sizes[side];
    guint64 *members = g_new(guint64, size);

    for (guint i = 0; i < seating->count; i++)
        if (seating->seats[i].side == side)
            members[seating->seats[i].rank] = seating->seats[i].place;

    g_autoptr(GBytes) key = g_bytes_new_take(members, size * sizeof *members);
    guint id = GPOINTER_TO_UINT(g_hash_table_lookup(definer->groups, key));

    if (!id) {
        id = g_hash_table_size(definer->groups) + 1;
        g_hash_table_insert(definer->groups, g_bytes_ref(key), GUINT_TO_POINTER(id));
        DEFINE(definer, Group, id, 0, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
               OTF2_GROUP_FLAG_NONE, size, members);
    }
    return id;
}

static void define_communicator(struct definer *definer, const struct communicator *communicator)
{
    const struct seating *seatings = definer->draft->layout.seatings;
    const struct seating *seating = &seatings[communicator->index];
    OTF2_CommRef parent =
        communicator->parent ? seatings[communicator->parent->index].id : OTF2_UNDEFINED_COMM;
    OTF2_StringRef name = string(definer, communicator->name);
    OTF2_GroupRef group = group_of(definer, seating, 0);

    if (seating->sizes[1]) {
        OTF2_GroupRef other = group_of(definer, seating, 1);

        DEFINE(definer, InterComm, seating->id, name, group, other, parent, OTF2_COMM_FLAG_NONE);
    } else {
        DEFINE(definer, Comm, seating->id, name, group, parent, OTF2_COMM_FLAG_NONE);
    }
}

static void define_mpi(struct definer *definer)
{
    const struct layout *layout = &definer->draft->layout;
    guint64 *locations = g_new(guint64, layout->mpi_count);
    OTF2_StringRef name = string(definer, "MPI");

    for (guint i = 0; i < layout->mpi_count; i++) {
        const struct process *process = layout->processes->pdata[i];

        locations[i] = layout->locations[process->main_thread->index];
    }
    DEFINE(definer, Paradigm, OTF2_PARADIGM_MPI, name, OTF2_PARADIGM_CLASS_PROCESS);
    DEFINE(definer, Group, 0, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
           OTF2_GROUP_FLAG_NONE, layout->mpi_count, locations);
    g_free(locations);
    for (guint i = 0; i < definer->run->communicators->len; i++)
        if (layout->seatings[i].count)
            define_communicator(definer, definer->run->communicators->pdata[i]);
}

static void define_metrics(struct definer *definer)
{
    const GArray *counters = definer->draft->counters.things;

    for (guint32 i = 0; i < counters->len; i++) {
        const struct counter *counter =
            run_counter(definer->run, g_array_index(counters, guint32, i));
        OTF2_StringRef name = string(definer, counter->name), unit = string(definer, counter->unit);

        DEFINE(definer, MetricMember, i, name, 0, OTF2_METRIC_TYPE_OTHER,
               counter->is_total ? OTF2_METRIC_ACCUMULATED_START : OTF2_METRIC_ABSOLUTE_POINT,
               OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL, 0, unit);
        DEFINE(definer, MetricClass, i, 1, &i, OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_CPU);
    }
}

/* The record has files and no descriptors, so each file gets one handle that is always open. */
static void define_files(struct definer *definer)
{
    const GArray *files = definer->draft->files.things;
    OTF2_StringRef id = string(definer, "POSIX"), title = string(definer, "POSIX I/O");

    DEFINE(definer, IoParadigm, POSIX_IO, id, title, OTF2_IO_PARADIGM_CLASS_SERIAL,
           OTF2_IO_PARADIGM_FLAG_OS, 0, NULL, NULL, NULL);
    for (guint i = 0; i < files->len; i++) {
        OTF2_StringRef path =
            string(definer, definer->run->files->pdata[g_array_index(files, guint32, i)]);

        DEFINE(definer, IoRegularFile, i, path, MACHINE);
        DEFINE(definer, IoHandle, i, path, i, POSIX_IO, OTF2_IO_HANDLE_FLAG_PRE_CREATED,
               OTF2_UNDEFINED_COMM, OTF2_UNDEFINED_IO_HANDLE);
        DEFINE(definer, IoPreCreatedHandleState, i, OTF2_IO_ACCESS_MODE_READ_WRITE,
               OTF2_IO_STATUS_FLAG_NONE);
    }
}

static void define_attribute(struct definer *definer, OTF2_AttributeRef id, const char *name,
                             const char *description, OTF2_Type type)
{
    OTF2_StringRef short_text = string(definer, name), long_text = string(definer, description);

    DEFINE(definer, Attribute, id, short_text, long_text, type);
}

gsize draft_largest_definition(const struct otf2_draft *draft)
{
    return MAX((gsize)draft->layout.mpi_count * BYTES_OF_MEMBER, LONGEST_TEXT);
}

guint draft_write_definitions(const struct otf2_draft *draft, struct archive *archive)
{
    if (archive->cause)
        return 0;

    g_autoptr(GHashTable) strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) groups =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    struct definer definer = {
        draft,   draft->run, archive, OTF2_Archive_GetGlobalDefWriter(archive->handle),
        strings, groups,     0};

    define_clock(&definer);
    string(&definer, "");
    define_attribute(&definer, ATTRIBUTE_CALLS, "calls", "The polls that one visit stands for",
                     OTF2_TYPE_UINT64);
    define_attribute(&definer, ATTRIBUTE_FILE, "file", "The file that a call used",
                     OTF2_TYPE_IO_FILE);
    define_nodes(&definer);
    define_locations(&definer);
    define_regions(&definer);
    if (draft->layout.mpi_count)
        define_mpi(&definer);
    define_metrics(&definer);
    if (draft->files.things->len)
        define_files(&definer);
    if (!archive->cause)
        OTF2_Archive_CloseGlobalDefWriter(archive->handle, definer.writer);
    return definer.cut_texts;
}
