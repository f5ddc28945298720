/* Folded stacks: a line for each call path, with the nanoseconds spent in its last frame. */
#include <string.h>

#include "tools/export/export.h"
#include "tools/read/stacks.h"

static void write_line(const struct stacks *stacks, guint32 index, GPtrArray *names,
                       struct output *output)
{
    g_ptr_array_set_size(names, 0);
    for (guint32 at = index; at; at = stacks_frame(stacks, at)->caller)
        g_ptr_array_add(names, (char *)g_quark_to_string(stacks_frame(stacks, at)->name));
    for (guint i = names->len; i-- > 0;) {
        const char *name = names->pdata[i];
        char *out = (char *)output_room(output, strlen(name) + sizeof "?");

        output->at = (guint8 *)stpcpy(out, *name ? name : "?");
        for (char *split = out; (split = strchr(split, ';'));)
            *split = ':';
        *output->at++ = i ? ';' : ' ';
    }
    output_printf(output, "%" G_GUINT64_FORMAT "\n", stacks_frame(stacks, index)->time);
}

static bool write_stacks(struct export *export, GError **error)
{
    struct output *output = export_open(export, export->name, error);

    if (!output)
        return false;

    const struct run *run = export->run;
    struct stacks *stacks = stacks_new(run, G_MAXUINT);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    struct figures figures = figures_new();

    for (guint i = 0; i < run->threads->len && !export_gives_up(export); i++) {
        figures_read(run, run->threads->pdata[i], &figures);
        stacks_add(stacks, run->threads->pdata[i], &figures);
    }
    figures_clear(&figures);
    for (guint32 i = 1; i < stacks->frames->len && !export_gives_up(export); i++)
        if (stacks_frame(stacks, i)->time)
            write_line(stacks, i, names, output);
    stacks_free(stacks);
    return true;
}

const struct exporter exporter_folded = {
    .name = "folded",
    .file = "stacks.folded",
    .viewer = "flame-graph tools",
    .write = write_stacks,
};
