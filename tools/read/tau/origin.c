#include "tools/read/tau/origin.h"

#include <string.h>

#include "tools/read/tau/edf.h"
#include "tools/read/tau/trace_files.h"

#define BEFORE(key) "<name>" key "</name><value>"

/* What a file's metadata tells. What it does not is NULL or 0. */
struct origin {
    char *launch, *threads, *pid, *host;
    guint64 ranks;
    guint64 start, end; /* only of an MPI process that TAU itself measured */
};

struct sifting {
    struct origin first;
    char *example; /* of the files that are left out */
    guint count;
    bool lacks_ranks;
};

static void origin_clear(struct origin *origin)
{
    g_free(origin->launch);
    g_free(origin->threads);
    g_free(origin->pid);
    g_free(origin->host);
    *origin = (struct origin){0};
}

static guint64 number_in(const char *text)
{
    return text ? g_ascii_strtoull(text, NULL, 10) : 0;
}

static bool differ(const char *one, const char *other)
{
    return one && other && strcmp(one, other) != 0;
}

static bool is_other_launch(const struct origin *first, const struct origin *origin, guint rank)
{
    if (first->launch && origin->launch)
        return differ(first->launch, origin->launch);
    if (first->ranks)
        return rank >= first->ranks;
    /* The ranks of an MPI job live at the same time, but only those of one host share a clock. */
    return origin->end && origin->end < first->start && first->host &&
           g_strcmp0(first->host, origin->host) == 0;
}

static void leave_out(struct sifting *sifting, const char *path, struct tau_id id)
{
    if (sifting->count++ == 0)
        sifting->example = g_path_get_basename(path);
    sifting->lacks_ranks |= id.node < sifting->first.ranks && !id.context && !id.thread;
}

/* Returns the note, if one is due. */
static char *conclude(struct sifting *sifting, const char *first_path)
{
    g_autofree char *example = sifting->example;

    origin_clear(&sifting->first);
    return example ? g_strdup_printf("only the run that wrote %s is read; files of another run are "
                                     "left out: %s%s",
                                     first_path, example, sifting->count > 1 ? " and more" : "")
                   : NULL;
}

/* By swapping, so that what is left out gathers at the end, to be cleared there. */
static void keep(GArray *array, guint index, guint *kept)
{
    gsize size = g_array_get_element_size(array);
    char *from = array->data + index * size, *to = array->data + (*kept)++ * size;

    for (gsize i = 0; i < size; i++) {
        char byte = to[i];

        to[i] = from[i];
        from[i] = byte;
    }
}

/* A value that needs no escapes, or NULL. To parse the XML would take longer than all of pprof. */
static char *plain_value(const char *text, const char *before)
{
    const char *found = strstr(text, before), *value = found ? found + strlen(before) : "";
    gsize length = strcspn(value, "<");

    return length && g_str_has_prefix(value + length, "</value>") ? g_strndup(value, length) : NULL;
}

static guint64 plain_number(const char *text, const char *before)
{
    g_autofree char *value = plain_value(text, before);

    return number_in(value);
}

/* A file's faults are reported when it is loaded. */
static struct origin origin_of_profile(const char *path)
{
    g_autofree char *text = NULL;

    if (!g_file_get_contents(path, &text, NULL, NULL))
        return (struct origin){0};

    bool is_timed = strstr(text, BEFORE("TAU Version")) && strstr(text, "\n\"MPI_Init");

    return (struct origin){
        .launch = plain_value(text, BEFORE(ORIGIN_LAUNCH_KEY)),
        .pid = plain_value(text, BEFORE("pid")),
        .host = plain_value(text, BEFORE("Hostname")),
        .ranks = plain_number(text, BEFORE(ORIGIN_RANKS_KEY)),
        .start = is_timed ? plain_number(text, BEFORE(TAU_START_KEY)) : 0,
        .end = is_timed ? plain_number(text, BEFORE("Ending Timestamp")) : 0,
    };
}

void origin_sift_profiles(struct tau_set *set)
{
    const char *folder = set->folders->pdata[set->main_metric];
    const struct tau_member *members = (const struct tau_member *)set->members->data;
    g_autofree char *first_path = g_build_filename(folder, members[0].file, NULL);
    struct sifting sifting = {.first = origin_of_profile(first_path)};
    g_autofree char *pid = g_strdup(sifting.first.pid);
    struct tau_id process = members[0].id;
    bool is_other_process = false;
    guint kept = 1;

    for (guint i = 1; i < set->members->len; i++) {
        g_autofree char *path = g_build_filename(folder, members[i].file, NULL);
        struct origin origin = origin_of_profile(path);
        struct tau_id id = members[i].id;

        if (id.node != process.node || id.context != process.context) {
            process = id;
            is_other_process = is_other_launch(&sifting.first, &origin, id.node);
            g_free(pid);
            pid = g_strdup(origin.pid);
        }
        if (is_other_process || differ(pid, origin.pid) ||
            differ(sifting.first.launch, origin.launch))
            leave_out(&sifting, path, id);
        else
            keep(set->members, i, &kept);
        origin_clear(&origin);
    }
    g_array_set_size(set->members, kept);
    set->is_cut |= sifting.lacks_ranks;

    g_autofree char *note = conclude(&sifting, first_path);

    if (note)
        tau_set_note(set, "%s", note);
}

static const char *item_in(const struct edf *edf, const char *key_and_mark)
{
    for (guint i = 0; edf && i < edf->events->len; i++)
        if (g_str_has_prefix(edf_at(edf, i)->name, key_and_mark))
            return edf_at(edf, i)->name + strlen(key_and_mark);
    return NULL;
}

/* Merged definitions have the metadata of every node. */
static struct origin origin_of_trace(const struct trace_file *file)
{
    g_autofree char *own = g_strdup_printf(TRACE_NODE_EDF, file->node);
    g_autoptr(GError) trouble = NULL;
    g_autoptr(Edf) edf = file->is_one_thread && strcmp(basename(file->edf_path), own) == 0
                             ? edf_read(file->edf_path, &trouble)
                             : NULL;

    return (struct origin){
        .launch = g_strdup(item_in(edf, ORIGIN_LAUNCH_KEY EDF_METADATA_MARK)),
        .threads = g_strdup(item_in(edf, ORIGIN_THREADS_KEY EDF_METADATA_MARK)),
        .ranks = number_in(item_in(edf, ORIGIN_RANKS_KEY EDF_METADATA_MARK)),
    };
}

static bool is_other_thread(const struct origin *origin, struct tau_id id)
{
    g_auto(GStrv) counts = origin->threads ? g_strsplit(origin->threads, ",", -1) : NULL;

    return counts &&
           (id.context >= g_strv_length(counts) || id.thread >= number_in(counts[id.context]));
}

char *origin_sift_traces(GArray *files, bool *lacks_ranks)
{
    const struct trace_file *all = (const struct trace_file *)files->data;
    guint first = 0, kept = 0;

    for (guint i = 1; i < files->len; i++)
        if (all[i].node < all[first].node)
            first = i;

    struct sifting sifting = {.first = origin_of_trace(&all[first])};
    const char *first_path = all[first].path, *edf_path = NULL;
    struct origin origin = {0};

    for (guint i = 0; sifting.first.ranks && i < files->len; i++) {
        struct tau_id id = {all[i].node, all[i].context, all[i].thread};

        if (g_strcmp0(edf_path, all[i].edf_path) != 0) {
            origin_clear(&origin);
            origin = origin_of_trace(&all[i]);
            edf_path = all[i].edf_path;
        }
        if (all[i].path != first_path &&
            (is_other_launch(&sifting.first, &origin, id.node) || is_other_thread(&origin, id)))
            leave_out(&sifting, all[i].path, id);
        else
            keep(files, i, &kept);
    }
    origin_clear(&origin);
    g_array_set_size(files, files->len - sifting.count);
    *lacks_ranks |= sifting.lacks_ranks;
    return conclude(&sifting, first_path);
}
