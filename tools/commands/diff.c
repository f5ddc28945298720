/* `taut diff`: what changed between two runs, and a gate for CI. */
#include "tools/commands/command.h"
#include "tools/compare/difference.h"
#include "tools/compare/gate.h"

static gboolean all_rows, as_csv, as_json;
static char **limit_texts;

static void print(const struct digest *a, const struct digest *b, enum verdict verdict,
                  const GPtrArray *reasons)
{
    g_autoptr(GString) text = g_string_new(NULL);

    if (as_json) {
        json_t *root = difference_json(a, b);

        json_object_set_new(
            root, "gate",
            limit_texts ? json_pack("{si so}", "status", verdict, "reasons", cell_list(reasons))
                        : json_null());
        cells_write_json(root, stdout);
    } else if (as_csv) {
        cells_write_csv(difference_rows(a, b), DIFFERENCE_COLUMNS, stdout);
        difference_append_notes(text, "taut: ", a, b);
    } else {
        difference_append(text, a, b, all_rows ? G_MAXUINT : SUMMARY_ROWS);
        g_string_append(text, limit_texts ? "\n" : "");
    }
    if (limit_texts)
        gate_append(text, verdict, reasons);
    fputs(text->str, as_csv || as_json ? stderr : stdout);
}

static int run(char **arguments, GError **error)
{
    g_autoptr(GArray) limits = gate_parse((const char *const *)limit_texts, error);

    if (!limits || (as_csv && as_json && !fail(error, "give only one of --csv and --json")))
        return EXIT_USAGE;

    g_autoptr(Digest) a = digest_open(arguments[0], error);
    g_autoptr(Digest) b = a ? digest_open(arguments[1], error) : NULL;
    g_autoptr(GPtrArray) reasons = g_ptr_array_new_with_free_func(g_free);

    if (!b)
        return 1;

    enum verdict verdict = limits->len ? gate_judge(limits, a, b, reasons) : VERDICT_PASSED;

    print(a, b, verdict, reasons);
    return verdict;
}

const struct command command_diff = {
    .name = "diff",
    .arguments = "A B",
    .summary = "Compare two runs, region by region",
    .details = "A and B are results directories, or TAU's profiles or traces. With --fail-above,\n"
               "the exit status is 3 if B is slower than that, and 4 if it cannot be judged.\n\n"
               "Examples:\n"
               "  taut diff tau-4711.0 tau-4712.0\n"
               "  taut diff --fail-above 10% --fail-above solve=2s baseline tau-4712.0\n",
    .options =
        (const GOptionEntry[]){
            {"all", 'a', 0, G_OPTION_ARG_NONE, &all_rows, "Cut no table short", NULL},
            {"csv", 0, 0, G_OPTION_ARG_NONE, &as_csv, "Print every change as CSV", NULL},
            {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print everything as JSON", NULL},
            {"fail-above", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &limit_texts,
             "Fail if B is slower by more than 10% or 2s, say", "[REGION=]LIMIT"},
            {0},
        },
    .min_arguments = 2,
    .max_arguments = 2,
    .run = run,
};
