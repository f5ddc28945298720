#include "tools/export/export.h"

#include "tools/experiment/names.h"
#include "tools/export/selection.h"
#include "tools/export/stage.h"
#include "tools/units.h"

static const struct exporter *const exporters[] = {
    &exporter_perfetto,    &exporter_paje,   &exporter_otf2,    &exporter_slog2,  &exporter_tau,
    &exporter_tau_threads, &exporter_chrome, &exporter_profile, &exporter_tauxml, &exporter_folded,
};

enum { EXPORTER_COUNT = G_N_ELEMENTS(exporters) };

struct task {
    const struct exporter *exporter;
    struct stage stage;
    struct export export;
    struct sink *sink;
    struct selection *selection; /* in front of the sink, or NULL */
};

const char *const *export_names(void)
{
    static const char *names[EXPORTER_COUNT + 1];

    for (int i = 0; i < EXPORTER_COUNT; i++)
        names[i] = exporters[i]->name;
    return names;
}

struct export_options export_options_of(const struct experiment *experiment)
{
    return (struct export_options){
        .viewer_calls = experiment->viewer_calls,
        .callpath_depth = experiment->tau_callpath,
        .omits_matrix = !experiment->tau_matrix,
    };
}

const struct exporter *export_find(const char *name, GError **error)
{
    int index = names_choose(name, export_names(), "format", error);

    return index < 0 ? NULL : exporters[index];
}

bool export_is_divisible(const struct exporter *exporter, const struct run *run,
                         const struct export_options *options)
{
    return exporter->write_part && !run->is_imported &&
           !(exporter->is_thinned && selection_may_exceed(run, options->viewer_calls));
}

bool export_write_part(const struct export_part *part, GError **error)
{
    const struct exporter *exporter = export_find(part->format, error);

    if (exporter && !exporter->write_part)
        return fail(error, "%s is not written in parts", exporter->name);
    return exporter && exporter->write_part(part, error);
}

void export_prefetch_lines(struct export *export, const void *items, gsize item_size)
{
    if (export->replay)
        replay_add_table(export->replay, (struct sink_table){items, item_size, false});
}

void export_remark(struct export *export, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_ptr_array_add(export->remarks, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void export_remark_count(struct export *export, const char *what, guint64 count)
{
    if (count)
        export_remark(export, "%s: %s", what, units_count(count).text);
}

struct output *export_open(struct export *export, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(export->stage, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree struct output *output = g_new(struct output, 1);

    g_mkdir_with_parents(folder, 0777);

    if (!output_create(output, path, error))
        return NULL;
    g_ptr_array_add(export->outputs, output);
    return g_steal_pointer(&output);
}

char *exported_describe(const struct exported *file, const char *dir)
{
    return g_strdup_printf(
        "%s in %s/%s, for %s%s%s", file->exporter->begin ? "timeline" : "profile", dir, file->file,
        file->exporter->viewer, file->remark ? "; " : "", file->remark ? file->remark : "");
}

static void clear_exported(void *data)
{
    g_free(((struct exported *)data)->file);
    g_free(((struct exported *)data)->remark);
}

/* The number of tasks; -1 on an error. */
static int choose(struct run *run, char *const *formats, struct task *tasks, GError **error)
{
    const char *absence = NULL;
    int count = 0;

    for (; *formats; formats++) {
        const struct exporter *exporter = export_find(*formats, error);
        int at = 0;

        if (!exporter)
            return -1;
        while (at < count && tasks[at].exporter != exporter)
            at++;
        if (exporter->absence)
            absence = exporter->absence;
        else if (at == count && (exporter->write || run->event_count))
            tasks[count++] = (struct task){.exporter = exporter};
    }
    if (absence)
        run_note(run, "%s", absence);
    return count;
}

static bool begin(struct task *task, struct run *run, const char *dir,
                  const struct export_options *options, struct replay *replay, GError **error)
{
    const struct exporter *exporter = task->exporter;
    struct export *export = &task->export;

    *export = (struct export){
        .run = run,
        .options = options,
        .name = options->name ? options->name : exporter->file,
        .replay = replay,
        .remarks = g_ptr_array_new_with_free_func(g_free),
        .outputs = g_ptr_array_new_with_free_func(g_free),
    };
    if (!stage_create(&task->stage, dir, exporter->name, error))
        return false;
    export->stage = task->stage.path;
    if (exporter->write)
        return exporter->write(export, error) && (!export->has_given_up || fail_out_of_time(error));
    if (export_is_divisible(exporter, run, options))
        export->parts = parts_new(run, options->crew, exporter->name, export->stage);
    task->sink = exporter->begin(export, error);
    if (task->sink)
        task->selection = selection_new(export, exporter->is_thinned, task->sink);
    return export->has_given_up ? fail_out_of_time(error) : task->sink != NULL;
}

static void add_exported(GArray *files, const struct task *task)
{
    GPtrArray *remarks = task->export.remarks;
    struct exported file = {task->exporter, g_strdup(task->export.name), NULL};

    g_ptr_array_add(remarks, NULL);
    if (remarks->len > 1)
        file.remark = g_strjoinv("; ", (char **)remarks->pdata);
    g_array_append_val(files, file);
}

/* Once one task has failed, `files` is NULL and the others are abandoned. */
static bool end(struct task *task, const char *dir, GArray *files, GError **error)
{
    struct export *export = &task->export;
    bool is_good = files;

    if (task->selection)
        is_good &= selection_end(task->selection, is_good ? error : NULL);
    if (task->sink)
        is_good &= task->exporter->end(task->sink, !is_good, is_good ? error : NULL);
    if (is_good && export->has_given_up)
        is_good = fail_out_of_time(error);
    for (guint i = 0; i < export->outputs->len; i++)
        is_good &= output_close(export->outputs->pdata[i], is_good ? error : NULL);
    g_clear_pointer(&export->parts, parts_free);
    if (is_good) {
        bool replaces = !export->options->is_shared && !export->options->name;

        is_good = stage_publish(&task->stage, dir, replaces ? task->exporter->stale : NULL, error);
    }
    if (is_good)
        add_exported(files, task);
    stage_remove(&task->stage, is_good && !export->options->is_shared);
    g_ptr_array_unref(export->outputs);
    g_ptr_array_unref(export->remarks);
    g_free(export->thinning);

    return is_good;
}

static bool play(struct run *run, struct task *tasks, int count, struct replay *replay,
                 GError **error)
{
    g_autoptr(GPtrArray) sinks = g_ptr_array_new();
    struct replay all = *replay;

    for (guint i = 0; i < replay->sink_count; i++)
        g_ptr_array_add(sinks, replay->sinks[i]);
    for (int i = 0; i < count; i++)
        if (tasks[i].sink)
            g_ptr_array_add(sinks, tasks[i].selection ? (void *)tasks[i].selection : tasks[i].sink);
    all.sinks = (struct sink **)sinks->pdata;
    all.sink_count = sinks->len;

    /* With no format at all, the replay is for its totals. */
    bool played =
        run->event_count == 0 || (sinks->len == 0 && count > 0) || replay_run(run, &all, error);

    replay->totals = all.totals;
    return played;
}

GArray *export_run(struct run *run, char *const *formats, const char *dir,
                   const struct export_options *options, struct replay *replay, GError **error)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(struct exported));
    struct task tasks[EXPORTER_COUNT];
    int count = choose(run, formats, tasks, error), begun = 0;
    bool is_good = count >= 0;

    g_array_set_clear_func(files, clear_exported);
    while (is_good && begun < count)
        is_good = begin(&tasks[begun++], run, dir, options, replay, error);
    is_good = is_good && play(run, tasks, count, replay, error);
    for (int i = 0; i < begun; i++)
        is_good = end(&tasks[i], dir, is_good ? files : NULL, error);
    return is_good ? g_steal_pointer(&files) : NULL;
}
