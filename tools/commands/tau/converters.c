/* tau2slog2, tau2otf2 and tau_trace2json: `taut convert` on a merged trace of TAU's. */
#include <stdio.h>
#include <string.h>

#include "tools/commands/command.h"
#include "tools/commands/converting.h"
#include "tools/read/import.h"
#include "tools/tree.h"

/* Lists of flags have a space around each. */
struct converter {
    const char *format, *usage;
    const char *suffix;                 /* added to an output's name that lacks it */
    const char *default_output;         /* or NULL for the trace's name, with the suffix */
    const char *idle, *idle_with_value; /* flags that ask for what is done anyway, or tune TAU */
    const char *unsupported;
    const char *expected; /* a flag that is assumed, or NULL */
    bool has_folder;      /* named as the output, without the suffix */
};

struct call_line {
    const char *paths[3], *output; /* the trace, its definitions, and NULL */
    struct export_options options;
    bool wants_help, has_expected;
};

static bool is_among(const char *flags, const char *word)
{
    g_autofree char *spaced = g_strconcat(" ", word, " ", NULL);

    return strstr(flags, spaced);
}

static bool take_flag(const struct converter *converter, char ***words, struct call_line *line,
                      GError **error)
{
    const char *flag = **words;

    if (g_str_equal(flag, "-o") || is_among(converter->idle_with_value, flag)) {
        if (!*++*words)
            return fail(error, "%s needs a value", flag);
        if (g_str_equal(flag, "-o"))
            line->output = **words;
    } else if (is_among(" -h --h -help --help ", flag)) {
        line->wants_help = true;
    } else if (g_str_equal(flag, "-nomessage")) {
        line->options.omits_messages = true;
    } else if (g_str_equal(flag, "-ignoreatomic")) {
        line->options.omits_values = true;
    } else if (g_strcmp0(flag, converter->expected) == 0) {
        line->has_expected = true;
    } else if (is_among(converter->unsupported, flag)) {
        fprintf(stderr, "taut: %s is not supported, and is ignored\n", flag);
    } else if (!is_among(converter->idle, flag)) {
        return fail(error, "there is no option %s; -h lists them", flag);
    }
    return true;
}

static bool parse(const struct converter *converter, char **words, struct call_line *line,
                  GError **error)
{
    const char **slots[] = {&line->paths[0], &line->paths[1], &line->output};
    gsize count = 0;

    for (; *words; words++) {
        if (**words == '-') {
            if (!take_flag(converter, &words, line, error))
                return false;
        } else if (count++ < G_N_ELEMENTS(slots)) {
            *slots[count - 1] = *words;
        }
    }
    if (line->wants_help || (line->paths[0] && line->paths[1] && count <= G_N_ELEMENTS(slots)))
        return true;
    fail(error, "usage: %s %s", g_get_prgname(), converter->usage);
    return false;
}

static char *output_path(const struct converter *converter, const struct call_line *line)
{
    const char *named = line->output ? line->output : converter->default_output;
    const char *trace = line->paths[0];
    int stem = (int)(strlen(trace) - (g_str_has_suffix(trace, ".trc") ? strlen(".trc") : 0));

    if (!named)
        return g_strdup_printf("%.*s%s", stem, trace, converter->suffix);
    return g_strconcat(named, g_str_has_suffix(named, converter->suffix) ? "" : converter->suffix,
                       NULL);
}

static bool check_output(const struct converter *converter, const struct call_line *line,
                         const char *path, GError **error)
{
    const char *named = line->output ?: "";
    g_autofree char *stem = g_strndup(path, strlen(path) - strlen(converter->suffix));

    /* OTF2 fills the folder of that name, and empties it after a failure. */
    if (g_strv_contains((const char *[]){"", ".", "..", NULL}, basename(stem)))
        return fail(error, "the output needs a file's name, not '%s'", named);
    if (tree_is_same(path, line->paths[0]) || tree_is_same(path, line->paths[1]))
        return fail(error, "%s is an input, and cannot be the output too", path);
    /* As the third word of a glob would be. */
    if (g_str_has_suffix(named, ".trc") || g_str_has_suffix(named, ".edf"))
        return fail(error, "%s cannot be the output; give one merged trace and its event file",
                    named);
    if (converter->has_folder && g_file_test(stem, G_FILE_TEST_IS_REGULAR))
        return fail(error, "%s needs a folder called %s, which is a file; choose another name",
                    path, stem);
    return !g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
           fail(error, "%s is not a regular file", path);
}

static int convert(const struct converter *converter, char **words, GError **error)
{
    struct call_line line = {.options = {.viewer_calls = EXPERIMENT_UNLIMITED, .is_shared = true}};

    if (!parse(converter, words, &line, error))
        return EXIT_USAGE;
    if (line.wants_help)
        return printf("Usage: %s %s\n", g_get_prgname(), converter->usage) < 0;
    if (converter->expected && !line.has_expected)
        fprintf(stderr, "taut: %s is assumed; there is no other output\n", converter->expected);

    g_autofree char *path = output_path(converter, &line);
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);

    if (!check_output(converter, &line, path, error))
        return 1;

    g_autoptr(Run) run = import_open(line.paths, &importer_tau_trace, error);

    line.options.name = name;
    return !run || !converting_run(run, (char *[]){(char *)converter->format, NULL}, folder,
                                   &line.options, error);
}

static int run_slog2(char **words, GError **error)
{
    static const struct converter converter = {
        "slog2",
        "TRACE.trc EVENTS.edf [-o OUTPUT.slog2]",
        ".slog2",
        .idle = " -tc -tcc -p ",
        .idle_with_value = " -nc -ls ",
        .unsupported = "",
    };

    return convert(&converter, words, error);
}

static int run_otf2(char **words, GError **error)
{
    static const struct converter converter = {
        "otf2",
        "TRACE.trc EVENTS.edf ARCHIVE [-nomessage]",
        ".otf2",
        .idle = " -v ",
        .idle_with_value = " -n ",
        .unsupported = " -z ",
        .has_folder = true,
    };

    return convert(&converter, words, error);
}

static int run_json(char **words, GError **error)
{
    static const struct converter converter = {
        "chrome",
        "TRACE.trc EVENTS.edf -chrome [-nomessage] [-ignoreatomic] [-o OUTPUT.json]",
        "",
        "events.json",
        .idle = " -v ",
        .idle_with_value = "",
        .unsupported = " -nostate -nojson -print ",
        .expected = "-chrome",
    };

    return convert(&converter, words, error);
}

const struct command command_tau2slog2 = {
    .name = "tau2slog2",
    .details = "Converts a merged trace for Jumpshot.\n\n"
               "Example:\n"
               "  tau2slog2 tau.trc tau.edf -o app.slog2\n",
    .run = run_slog2,
};

const struct command command_tau2otf2 = {
    .name = "tau2otf2",
    .details = "Converts a merged trace to OTF2, for Vampir or ViTE.\n\n"
               "Example:\n"
               "  tau2otf2 tau.trc tau.edf traces\n",
    .run = run_otf2,
};

const struct command command_tau_trace2json = {
    .name = "tau_trace2json",
    .details = "Converts a merged trace to Chrome's JSON, for Perfetto.\n\n"
               "Example:\n"
               "  tau_trace2json tau.trc tau.edf -chrome -o app.json\n",
    .run = run_json,
};
