/* The check `templates`. */
#include <unistd.h>

#include "tools/doctor/examination.h"
#include "tools/experiment/catalogue.h"
#include "tools/experiment/site.h"
#include "tools/experiment/template.h"
#include "tools/export/export.h"
#include "tools/units.h"

#define SEE_KEYS "`taut templates --keys` lists the keys and their values."

static void check_site(struct examination *exam)
{
    g_autoptr(Draft) defaults = draft_new(export_names()), limits = draft_new(export_names());
    g_autoptr(GError) error = NULL;

    if (site_read(exam->prefix, defaults, limits, &error))
        say_ok(exam, "the site's defaults and limits are valid");
    else
        say(exam, LEVEL_FAILURE,
            "Correct the file, which every user must be able to read. " SEE_KEYS,
            "every measurement is refused: %s", error->message);
}

static void check_path(struct examination *exam, const char *key, const char *path, int mode)
{
    g_autoptr(GError) error = NULL;

    if (access(path, mode) == 0)
        return;
    fail_errno(&error, "no finishing job can be submitted, since %s is wrong: %s", key, path);
    say(exam, LEVEL_FAILURE, "Correct the section `finishing` of site.yaml.", "%s", error->message);
}

static void check_finishing(struct examination *exam)
{
    g_auto(SiteFinishing) finishing = {0};

    if (!site_read_finishing(&finishing, NULL))
        return;

    g_autofree char *sbatch = g_build_filename(finishing.slurm_bin ?: "", "sbatch", NULL);

    if (finishing.slurm_bin)
        check_path(exam, "slurm_bin", sbatch, X_OK);
    if (finishing.slurm_conf)
        check_path(exam, "slurm_conf", finishing.slurm_conf, R_OK);
}

static void check_formats(struct examination *exam, const char *name, char *const *formats)
{
    for (; *formats; formats++) {
        const struct exporter *exporter = export_find(*formats, NULL);

        if (exporter && exporter->absence)
            say(exam, LEVEL_WARNING, "Install the library that it needs, and rebuild Taut.",
                "the template '%s' asks for %s, which this build cannot write", name, *formats);
    }
}

static bool check_template(struct examination *exam, const GPtrArray *catalogue, const char *name,
                           const char *reference)
{
    g_autoptr(Draft) draft = draft_new(export_names());
    g_autoptr(GError) error = NULL;

    if (!template_apply(draft, catalogue, reference, &error)) {
        say(exam, LEVEL_FAILURE, "Correct, remove or reinstall the file. " SEE_KEYS,
            "the template '%s' is refused: %s", name, error->message);
        return false;
    }
    check_formats(exam, name, draft->experiment->formats);
    return true;
}

void check_templates(struct examination *exam)
{
    g_autoptr(GPtrArray) catalogue = catalogue_scan(exam->prefix);
    bool has_default = false;
    guint usable = 0;

    check_site(exam);
    check_finishing(exam);
    for (guint i = 0; i < catalogue->len; i++) {
        const struct catalogue_entry *entry = catalogue->pdata[i];

        has_default |= g_str_equal(entry->name, "default");
        if (!entry->hidden)
            usable += check_template(exam, catalogue, entry->name, entry->path);
    }
    if (!has_default)
        check_template(exam, catalogue, "default", "default");
    if (usable)
        say_ok(exam, "%u template%s can be used", usable, units_plural(usable));
}
