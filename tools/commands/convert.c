/* `taut convert`: more viewer files from a record, or from TAU's data. */
#include <string.h>

#include "tools/commands/command.h"
#include "tools/commands/converting.h"
#include "tools/experiment/plan.h"
#include "tools/experiment/value.h"
#include "tools/finish/foreign.h"
#include "tools/read/import.h"
#include "tools/tree.h"
#include "tools/units.h"

enum { LONGEST_RANKS_IN_NAME = 40 };

static char *format_list, *destination, *typed_ranks, *typed_from, *typed_until, *typed_shortest;
static gboolean whole;

/* Each choice is also added to `label`, which names a folder for it. */
static bool read_time(const char *option, const char *text, gint64 *time, GString *label,
                      GError **error)
{
    guint64 value = 0;

    if (text && !value_parse(&value_delay, text, NULL, &value, error)) {
        g_prefix_error(error, "--%s: ", option);
        return false;
    }
    *time = (gint64)MIN(value, (guint64)G_MAXINT64);
    if (value) {
        g_autofree char *shown = value_show(&value_delay, &value);
        g_auto(GStrv) words = g_strsplit(shown, " ", 2);

        g_string_append_printf(label, "_%s-%s%s", option, words[0], words[1] ? words[1] : "");
    }
    return true;
}

static bool read_window(struct export_options *options, GString *label, GError **error)
{
    if (!read_time("from", typed_from, &options->from, label, error) ||
        !read_time("to", typed_until, &options->until, label, error) ||
        !read_time("min-duration", typed_shortest, &options->shortest, label, error))
        return false;
    return !typed_until || options->until > options->from ||
           fail(error, "--to must be later than %s", typed_from ? "--from" : "the start");
}

static bool read_ranks(char **ranks, GString *label, GError **error)
{
    if (!value_parse(&value_ranks, typed_ranks ? typed_ranks : "all", NULL, ranks, error)) {
        g_prefix_error(error, "--ranks: ");
        return false;
    }
    if (strlen(*ranks) > LONGEST_RANKS_IN_NAME)
        g_string_append_printf(label, "_ranks-set-%08x", g_str_hash(*ranks));
    else if (!g_str_equal(*ranks, "all"))
        g_string_append_printf(label, "_ranks-%s", *ranks);
    return true;
}

static struct export_options options_of(const struct run *run, const struct export_options *window)
{
    g_autoptr(Plan) plan = run->is_imported ? NULL : plan_read(run->dir, NULL);
    g_autoptr(Experiment) built_in = experiment_new();
    struct export_options options = export_options_of(plan ? plan->experiment : built_in);

    options.from = window->from;
    options.until = window->until;
    options.shortest = window->shortest;
    if (whole)
        options.viewer_calls = EXPERIMENT_UNLIMITED;
    return options;
}

/* What TAU recorded cannot be made again, so no conversion takes its place. */
static bool spares_tau_data(const struct run *run, char *const *formats, GError **error)
{
    static const char *const files[][2] = {{"tau", "tau.trc"},
                                           {"tautrace", "tautrace.*.trc"},
                                           {"tauxml", "tauprofile.xml"},
                                           {"profile", "profile"}};
    g_autoptr(GPtrArray) paths = tree_list(run->dir);

    for (gsize i = 0; i < G_N_ELEMENTS(files); i++)
        for (guint k = 0; g_strv_contains((const char **)formats, files[i][0]) && k < paths->len;
             k++)
            if (g_pattern_match_simple(files[i][1], strrchr(paths->pdata[k], '/') + 1))
                return fail(error, "%s would be replaced; name another folder with -o",
                            (const char *)paths->pdata[k]);
    return true;
}

/* The format `profile` replaces all that is in `into`/profile/, which may be what was read. */
static bool spares_profiles(const struct run *run, char *const *formats, const char *into,
                            GError **error)
{
    g_autofree char *folder = g_build_filename(into, "profile", NULL);
    g_autofree char *parent = g_build_filename(run->dir, "..", NULL);
    bool is_read = tree_is_same(folder, run->dir) || tree_is_same(folder, parent);

    return !is_read || !g_strv_contains((const char **)formats, "profile") ||
           fail(error, "%s would be replaced; name another folder with -o", run->dir);
}

static bool convert(struct run *run, char *const *formats, const struct export_options *window,
                    const char *label, GError **error)
{
    struct export_options options = options_of(run, window);
    bool is_in_place = !destination || tree_is_same(destination, run->dir);
    g_autofree char *into = is_in_place && *label ? g_build_filename(run->dir, label + 1, NULL)
                                                  : g_strdup(destination ? destination : run->dir);

    if (options.from > run->elapsed)
        return fail(error, "--from is after the end of the run, which took %s",
                    units_time(run->elapsed).text);
    if (is_in_place && !foreign_check_links(run->dir, error))
        return false;
    if (run->is_imported && is_in_place && !*label && !spares_tau_data(run, formats, error))
        return false;
    if (run->is_imported && !spares_profiles(run, formats, into, error))
        return false;
    return converting_run(run, formats, into, &options, error);
}

static int run(char **paths, GError **error)
{
    g_autoptr(GString) label = g_string_new(NULL);
    struct export_options window = {0};
    g_autofree char *ranks = NULL;
    g_auto(GStrv) formats = NULL;

    if (!value_parse(&value_formats, format_list ? format_list : "perfetto", export_names(),
                     &formats, error))
        return 1;
    if (!*formats)
        return !fail(error, "-f names no format");
    if (!read_ranks(&ranks, label, error) || !read_window(&window, label, error))
        return EXIT_USAGE;

    g_autoptr(Run) measured =
        paths[1] ? import_open((const char **)paths, NULL, error) : run_open(paths[0], error);

    return !measured || (typed_ranks && !run_keep_ranks(measured, ranks, error)) ||
           !convert(measured, formats, &window, label->str, error);
}

const struct command command_convert = {
    .name = "convert",
    .arguments = "DIR",
    .summary = "Write the trace or the profile in a viewer's format",
    .details = "DIR is a results directory, a folder of TAU's files, or such files themselves.\n\n"
               "Formats of the trace:    perfetto, paje, otf2, slog2, tau, tautrace, chrome\n"
               "Formats of the profile:  profile, tauxml, folded\n\n"
               "Times count from the start of the run. A selection of ranks or times goes into a\n"
               "folder of its own in DIR, unless -o names another.\n\n"
               "Examples:\n"
               "  taut convert -f paje tau-4711.0\n"
               "  taut convert -f slog2 --ranks 0-3 --from 10s --to 12.5s tau-4711.0\n"
               "  taut convert -f perfetto --whole -o /scratch/big tau-4711.0\n"
               "  taut convert -f chrome tau.trc tau.edf\n",
    .options =
        (const GOptionEntry[]){
            {"format", 'f', 0, G_OPTION_ARG_STRING, &format_list,
             "The format (default: perfetto); join several with +", "FORMAT"},
            {"output", 'o', 0, G_OPTION_ARG_FILENAME, &destination, "Write here instead of in DIR",
             "FOLDER"},
            {"ranks", 0, 0, G_OPTION_ARG_STRING, &typed_ranks, "Only these ranks, such as 0-3+8",
             "RANKS"},
            {"from", 0, 0, G_OPTION_ARG_STRING, &typed_from, "Begin at this time, such as 1.5s",
             "TIME"},
            {"to", 0, 0, G_OPTION_ARG_STRING, &typed_until, "End at this time", "TIME"},
            {"min-duration", 0, 0, G_OPTION_ARG_STRING, &typed_shortest,
             "Leave out shorter calls, and their messages", "TIME"},
            {"whole", 0, 0, G_OPTION_ARG_NONE, &whole, "Do not thin the trace to fit the viewer",
             NULL},
            {0},
        },
    .min_arguments = 1,
    .max_arguments = G_MAXINT,
    .run = run,
};
