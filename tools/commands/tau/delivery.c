#include "tools/commands/tau/delivery.h"

#include <string.h>
#include <sys/stat.h>

#include "tools/export/export.h"
#include "tools/read/import.h"
#include "tools/read/tau/origin.h"
#include "tools/read/troubles.h"
#include "tools/tree.h"

/* A format that is not listed is of the whole job, and has its usual name. */
static const struct destination {
    const char *asked, *format, *name;
    const char *prefix; /* of the files, where each rank writes its own */
} destinations[] = {
    {"profile", "profile", "profile.N.C.T", "profile."},
    {"tau", "tautrace", NULL, "tautrace."},
    {"otf2", "otf2", "traces.otf2", NULL},
};

static struct destination destination_of(const char *format)
{
    for (gsize i = 0; i < G_N_ELEMENTS(destinations); i++)
        if (g_str_equal(destinations[i].asked, format))
            return destinations[i];
    return (struct destination){format, format, NULL, NULL};
}

static const char *folder_of(const struct delivery *delivery, const struct destination *destination)
{
    return export_find(destination->format, NULL)->begin ? delivery->trace_dir
                                                         : delivery->profile_dir;
}

bool delivery_needs_whole_job(const struct experiment *experiment)
{
    for (char **format = experiment->formats; *format; format++)
        if (!destination_of(*format).prefix)
            return true;
    return false;
}

static bool write_format(const struct delivery *delivery, struct run *run,
                         const struct destination *destination, GError **error)
{
    if (!export_find(destination->format, error))
        return false;

    struct export_options options = export_options_of(delivery->plan->experiment);
    char *formats[] = {(char *)destination->format, NULL};
    const char *folder = folder_of(delivery, destination);

    options.name = destination->name;
    options.is_shared = true;
    g_mkdir_with_parents(folder, 0777);

    g_autoptr(GArray) files =
        export_run(run, formats, folder, &options, &(struct replay){0}, error);
    const struct exported *file = files && files->len ? (struct exported *)files->data : NULL;

    if (file && file->remark)
        g_ptr_array_add(delivery->remarks, g_strconcat(file->file, ": ", file->remark, NULL));
    else if (files && !file)
        g_ptr_array_add(delivery->remarks,
                        g_strdup("a rank has no trace, since it made no call that is measured"));
    return files;
}

static void remark_on_record(const struct delivery *delivery, const struct run *run)
{
    GPtrArray *lines = delivery->remarks;
    const struct plan *plan = delivery->plan;

    troubles_describe(delivery->record_dir, lines);
    for (guint i = 0; i < run->notes->len; i++)
        g_ptr_array_add(lines, g_strdup(run->notes->pdata[i]));
    if (plan->linked_program)
        g_ptr_array_add(lines, g_strdup_printf(plan->linkage == LINKAGE_STATIC
                                                   ? "%s is not measured: it is linked statically"
                                                   : "the MPI calls of %s are not measured: its "
                                                     "MPI library is linked statically",
                                               plan->linked_program));
    else if (run->processes->len == 0 && lines->len == 0)
        g_ptr_array_add(lines, g_strdup("a rank is not measured: its program did not load Taut"));
}

static char *count_threads(const struct run *run, guint rank)
{
    GString *counts = g_string_new(NULL);

    for (guint i = 0; i < run->processes->len; i++) {
        const struct process *process = run->processes->pdata[i];

        if (process->rank == rank)
            g_string_append_printf(counts, "%s%u", counts->len ? "," : "",
                                   process->threads->len + process->lanes->len);
    }
    return g_string_free(counts, FALSE);
}

static void mark_origin(const struct delivery *delivery, const struct run *run)
{
    g_autofree char *ranks = g_strdup_printf("%u", run->rank_count);

    for (guint i = 0; i < run->processes->len; i++) {
        struct process *process = run->processes->pdata[i];
        g_autofree char *threads = count_threads(run, process->rank);

        import_attribute(process, ORIGIN_RANKS_KEY, ranks);
        import_attribute(process, ORIGIN_THREADS_KEY, threads);
        /* Under an unknown launcher, each rank takes itself for rank 0 of a launch of its own. */
        if (process->rank == delivery->rank)
            import_attribute(process, ORIGIN_LAUNCH_KEY, delivery->launch);
    }
}

bool delivery_write(const struct delivery *delivery, GError **error)
{
    g_autoptr(Run) run = run_open(delivery->record_dir, error);

    if (!run)
        return false;
    if (!delivery->is_whole_job)
        mark_origin(delivery, run);
    for (char **format = delivery->plan->experiment->formats; *format; format++) {
        struct destination destination = destination_of(*format);

        if (run->processes->len && delivery->is_whole_job == !destination.prefix &&
            !write_format(delivery, run, &destination, error))
            return false;
    }
    if (!delivery->is_whole_job)
        remark_on_record(delivery, run);
    return true;
}

gint64 delivery_modified_at(const char *dir, const char *name)
{
    g_autofree char *path = g_build_filename(dir, name, NULL);
    struct stat status;

    return stat(path, &status)
               ? 0
               : status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
}

/* The files of the other ranks cannot be judged, since those may still be running. */
static char *find_leftover(const char *folder, const char *prefix, guint ranks, gint64 since)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_prefix(name, prefix) || !g_ascii_isdigit(name[strlen(prefix)]))
            continue;

        guint64 rank = g_ascii_strtoull(name + strlen(prefix), NULL, 10);
        gint64 written = rank == 0 || rank >= ranks ? delivery_modified_at(folder, name) : 0;

        if (written && written < since)
            return g_build_filename(folder, name, NULL);
    }
    return NULL;
}

/* Readers pass over a folder of profiles that this run did not write in. */
static char *find_leftover_profile(const char *dir, const char *prefix, guint ranks, gint64 since)
{
    g_autoptr(GPtrArray) paths = tree_list(dir);
    char *found = NULL;

    g_ptr_array_add(paths, g_strdup(dir));
    for (guint i = 0; !found && i < paths->len; i++) {
        const char *path = paths->pdata[i];

        if ((i + 1 == paths->len || g_str_has_prefix(strrchr(path, '/') + 1, TAU_METRIC_FOLDER)) &&
            delivery_modified_at(path, "profile.0.0.0") >= since)
            found = find_leftover(path, prefix, ranks, since);
    }
    return found;
}

void delivery_check_leftovers(const struct delivery *delivery, guint ranks, gint64 since)
{
    for (char **format = delivery->plan->experiment->formats; *format; format++) {
        struct destination destination = destination_of(*format);

        if (!destination.prefix)
            continue;

        g_autofree char *path =
            (g_str_equal(*format, "profile") ? find_leftover_profile : find_leftover)(
                folder_of(delivery, &destination), destination.prefix, ranks, since);

        if (path)
            g_ptr_array_add(delivery->remarks,
                            g_strdup_printf("files of an earlier run, such as %s, remain; TAU's "
                                            "own tools would read them with this run's",
                                            path));
    }
}
