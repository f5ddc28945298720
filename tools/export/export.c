#include "tools/export/export.h"

#include "tools/experiment/names.h"

static const struct exporter *const exporters[] = {&exporter_perfetto, &exporter_paje};

enum { EXPORTER_COUNT = G_N_ELEMENTS(exporters) };

const char *const export_form_suffixes[] = {
    [CALL_WHOLE] = "",
    [CALL_POLLING] = " (polling)",
    [CALL_UNFINISHED] = " (unfinished)",
};

const char *const *export_names(void)
{
    static const char *names[EXPORTER_COUNT + 1];

    for (int i = 0; i < EXPORTER_COUNT; i++)
        names[i] = exporters[i]->name;
    return names;
}

char *exported_describe(const struct exported *file, const char *dir)
{
    return g_strdup_printf("timeline in %s/%s, for %s%s%s", dir, file->exporter->file,
                           file->exporter->viewer, file->remark ? "; " : "",
                           file->remark ? file->remark : "");
}

static void clear_exported(void *data)
{
    g_free(((struct exported *)data)->remark);
}

static GArray *choose(char *const *formats, GError **error)
{
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(struct exported));
    bool wanted[EXPORTER_COUNT] = {0};

    g_array_set_clear_func(chosen, clear_exported);
    for (; *formats; formats++) {
        int index = names_choose(*formats, export_names(), "format", error);

        if (index < 0)
            return NULL;
        if (!wanted[index])
            g_array_append_val(chosen, ((struct exported){exporters[index], NULL}));
        wanted[index] = true;
    }
    return g_steal_pointer(&chosen);
}

GArray *export_run(struct run *run, char *const *formats, const char *dir,
                   const struct export_options *options, struct replay *replay, GError **error)
{
    g_autoptr(GArray) chosen = choose(formats, error);
    struct output outputs[EXPORTER_COUNT];
    struct sink *sinks[EXPORTER_COUNT];
    guint begun = 0;

    if (!chosen)
        return NULL;

    struct exported *files = (struct exported *)chosen->data;

    for (; begun < chosen->len &&
           output_open(&outputs[begun], dir, files[begun].exporter->file, error);
         begun++)
        sinks[begun] = files[begun].exporter->begin(run, options, &outputs[begun]);
    replay->sinks = sinks;
    replay->sink_count = begun;

    bool written = begun == chosen->len && replay_run(run, replay, error);

    replay->sinks = NULL;
    for (guint i = 0; i < begun; i++) {
        files[i].remark = files[i].exporter->end(sinks[i]);
        if (written)
            written = output_publish(&outputs[i], error);
        else
            output_discard(&outputs[i]);
    }
    return written ? g_steal_pointer(&chosen) : NULL;
}
