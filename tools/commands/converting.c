#include "tools/commands/converting.h"

#include <stdio.h>

#include "tools/commands/command.h"
#include "tools/finish/progress.h"

static bool check_formats(const struct run *run, char *const *formats,
                          const struct export_options *options, GError **error)
{
    for (; *formats; formats++) {
        const struct exporter *exporter = export_find(*formats, error);

        if (!exporter)
            return false;
        if (exporter->absence)
            return fail(error, "%s", exporter->absence);
        if (!exporter->write && run->event_count == 0)
            return fail(error, "%s holds no trace%s", run->dir,
                        run->is_imported ? " of TAU's"
                                         : ": no call was measured, or the template keeps none");
        if (exporter->write && (options->from || options->until || options->shortest))
            return fail(error,
                        "%s is made from the profile, which sums the whole run: a window or a "
                        "minimum duration cannot apply to it",
                        exporter->name);
    }
    return true;
}

bool converting_run(struct run *run, char *const *formats, const char *into,
                    const struct export_options *options, GError **error)
{
    if (!check_formats(run, formats, options, error))
        return false;
    if (g_mkdir_with_parents(into, 0777) != 0)
        return fail_errno(error, "cannot make %s", into);

    struct progress progress = {0};
    struct replay replay = progress_follow(&progress);
    g_autoptr(GArray) files = export_run(run, formats, into, options, &replay, error);

    progress_end(&progress);
    command_tell(run->notes);
    for (guint i = 0; files && i < files->len; i++) {
        g_autofree char *line = exported_describe(&g_array_index(files, struct exported, i), into);

        fprintf(stderr, "taut: %s\n", line);
    }
    return files;
}
