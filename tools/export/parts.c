#include "tools/export/parts.h"

#include "tools/tree.h"

/* One more than its events, so that processes without any are shared out too. */
static guint64 weight_of(const struct process *process)
{
    const GPtrArray *lists[] = {process->threads, process->lanes};
    guint64 weight = 1;

    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        for (guint k = 0; k < lists[i]->len; k++)
            weight += ((const struct thread *)lists[i]->pdata[k])->event_count;
    return weight;
}

/* A part ends where it is nearest to an even share of what is left. Returns their number. */
static guint divide(const GPtrArray *processes, guint most, guint *of_process)
{
    guint64 left = 0, taken = 0;
    guint part = 0;

    for (guint i = 0; i < processes->len; i++)
        left += weight_of(processes->pdata[i]);
    for (guint i = 0; i < processes->len; i++) {
        guint64 weight = weight_of(processes->pdata[i]);

        if (taken && part + 1 < most && taken + weight / 2 > left / (most - part)) {
            left -= taken;
            taken = 0;
            part++;
        }
        taken += weight;
        of_process[i] = part;
    }
    return part + 1;
}

struct parts *parts_new(const struct run *run, const struct crew *crew, const char *format,
                        const char *stage)
{
    guint *of_process = g_new(guint, run->processes->len);
    guint count = crew ? divide(run->processes, MIN(crew->size, PARTS_MAX), of_process) : 1;

    if (count == 1) {
        g_free(of_process);
        return NULL;
    }

    struct parts *parts = g_new(struct parts, 1);

    *parts = (struct parts){
        .all = {format, run->dir, g_build_filename(stage, ".parts", NULL), .count = count},
        .crew = crew,
        .of_process = of_process,
    };
    /* A failure shows when the first file is made there. */
    g_mkdir_with_parents(parts->all.folder, 0777);
    return parts;
}

void parts_free(struct parts *parts)
{
    tree_remove(parts->all.folder);
    g_free((char *)parts->all.folder);
    g_free(parts->of_process);
    g_free(parts);
}

char *parts_path(const struct export_part *parts, guint number, const char *ending)
{
    return g_strdup_printf("%s/%u.%s", parts->folder, number, ending);
}
