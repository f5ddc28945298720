/* `taut scaling`: speed-up and efficiencies against size, and the regions that stop scaling. */
#include "tools/compare/scaling.h"

#include "tools/commands/command.h"
#include "tools/output.h"

enum { MOST_LAGGARDS = 8 };

static gboolean all_rows, is_weak, as_csv, as_regions;
static char *page_path;

/* The suffix is required so that `--html *.xml`, with the name forgotten, replaces no run. */
static bool write_page(const struct scaling *scaling, guint most, GError **error)
{
    g_autofree char *dir = g_path_get_dirname(page_path), *name = g_path_get_basename(page_path);
    g_autofree char *lower = g_ascii_strdown(name, -1), *page = scaling_page(scaling, most);

    if (!g_str_has_suffix(lower, ".html") && !g_str_has_suffix(lower, ".htm"))
        return fail(error, "--html takes a file name that ends in .html, not '%s'", page_path);
    return output_text(dir, name, page, error);
}

static int run(char **arguments, GError **error)
{
    g_autoptr(GPtrArray) digests = g_ptr_array_new_with_free_func((GDestroyNotify)digest_free);
    g_autoptr(GString) text = g_string_new(NULL);
    guint most = all_rows ? G_MAXUINT : MOST_LAGGARDS;

    for (; *arguments; arguments++) {
        struct digest *digest = digest_open(*arguments, error);

        if (!digest)
            return 1;
        g_ptr_array_add(digests, digest);
    }

    g_autoptr(Scaling) scaling = scaling_new(digests, is_weak, error);

    if (!scaling || (page_path && !write_page(scaling, most, error)))
        return 1;
    if (!as_csv && !as_regions) {
        scaling_append(text, scaling, most);
        return fputs(text->str, stdout) < 0;
    }
    (as_regions ? scaling_write_regions : scaling_write_csv)(scaling, stdout);
    command_tell(scaling->notes);
    return 0;
}

const struct command command_scaling = {
    .name = "scaling",
    .arguments = "DIR DIR...",
    .summary = "Give speed-up and efficiencies against size, and what stops scaling",
    .details = "Examples:\n"
               "  taut scaling tau-4711.*\n"
               "  taut scaling --weak --html scaling.html tau-47*\n",
    .options =
        (const GOptionEntry[]){
            {"weak", 0, 0, G_OPTION_ARG_NONE, &is_weak, "The problem grows with the cores", NULL},
            {"all", 'a', 0, G_OPTION_ARG_NONE, &all_rows, "Cut no list short", NULL},
            {"html", 0, 0, G_OPTION_ARG_FILENAME, &page_path, "Also write a page with plots",
             "FILE"},
            {"csv", 0, 0, G_OPTION_ARG_NONE, &as_csv, "Print each size's figures as CSV", NULL},
            {"regions", 0, 0, G_OPTION_ARG_NONE, &as_regions,
             "Print each region's time at each size as CSV", NULL},
            {0},
        },
    .min_arguments = 2,
    .max_arguments = G_MAXINT,
    .run = run,
};
