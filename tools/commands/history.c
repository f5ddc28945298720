/* `taut history`: runs kept in an SQLite file, and regressions among them. */
#include <stdlib.h>
#include <string.h>

#include "tools/commands/command.h"
#include "tools/compare/baseline.h"
#include "tools/compare/trend.h"
#include "tools/experiment/names.h"

static char *file, *program, **labels, **limit_texts;
static gboolean as_csv;
static int window = BASELINE_RUNS;

/* What an action is given, and what it leaves to be printed once the file has been closed. */
struct request {
    char **arguments;
    GPtrArray *digests; /* of the arguments that are runs */
    struct trend trend;
};

static bool read_id(const char *text, gint64 *id)
{
    return g_ascii_string_to_signed(text, 10, 1, G_MAXINT64, id, NULL);
}

static int add(struct request *request, G_GNUC_UNUSED GError **error)
{
    struct database *database = request->trend.database;

    for (guint i = 0; i < request->digests->len; i++) {
        const struct digest *digest = request->digests->pdata[i];
        g_autofree char *real = realpath(request->arguments[i], NULL);
        g_autofree char *path = run_clean_text(real ?: digest->name, G_MAXSIZE);
        gint64 known = history_find(database, digest);
        gint64 id = known ?: history_add(database, digest, path);

        for (char **label = labels; label && *label; label++)
            history_label(database, id, *label);
        g_string_append_printf(request->trend.text, "%s is %s run %" G_GINT64_FORMAT, digest->name,
                               known ? "already" : "now", id);
        if (digest_flaw(digest))
            g_string_append_printf(request->trend.text, "; it %s, so no run is judged against it",
                                   digest_flaw(digest));
        g_string_append_c(request->trend.text, '\n');
    }
    return 0;
}

static int list(struct request *request, G_GNUC_UNUSED GError **error)
{
    trend_list(&request->trend);
    return 0;
}

static int show(struct request *request, GError **error)
{
    g_autofree char *name = run_clean_text(request->arguments[0], G_MAXSIZE);

    return !trend_show(&request->trend, name, error);
}

static int check(struct request *request, GError **error)
{
    gint64 id = 0;

    if (request->arguments[0])
        read_id(request->arguments[0], &id);

    enum verdict verdict = trend_check(
        &request->trend, request->digests->len ? request->digests->pdata[0] : NULL, id, error);

    return *error ? 1 : (int)verdict;
}

static int forget(struct request *request, GError **error)
{
    for (char **word = request->arguments; *word; word++) {
        gint64 id;

        if (!read_id(*word, &id) || !history_remove(request->trend.database, id))
            return !fail(error, "the history has no run %s; nothing was removed", *word);
    }
    return 0;
}

enum action_name { ADD, LIST, SHOW, CHECK, REMOVE };

static const char *const action_names[] = {"add", "list", "show", "check", "remove", NULL};

static const struct action {
    const char *usage;
    guint least, most;
    enum database_use use;
    const char *columns; /* of its CSV, if it has any */
    int (*run)(struct request *request, GError **error);
} actions[] = {
    [ADD] = {"[--label LABEL]... DIR...", 1, G_MAXUINT, DATABASE_CREATE, NULL, add},
    [LIST] = {"[--label LABEL]... [--program NAME] [--csv]", 0, 0, DATABASE_READ,
              TREND_LIST_COLUMNS, list},
    [SHOW] = {"[OPTION]... REGION", 1, 1, DATABASE_READ, TREND_SHOW_COLUMNS, show},
    [CHECK] = {"[--label LABEL]... [--program NAME] [--fail-above LIMIT]... [--last N] [DIR|RUN]",
               0, 1, DATABASE_READ, NULL, check},
    [REMOVE] = {"RUN...", 1, G_MAXUINT, DATABASE_CHANGE, NULL, forget},
};

/* An option that did nothing would mislead: `add --fail-above` would be a gate that never shuts. */
static bool check_usage(int index, guint count, GError **error)
{
    const struct action *action = &actions[index];
    bool judges = index == SHOW || index == CHECK;

    if (count < action->least || count > action->most || (as_csv && !action->columns) ||
        (!judges && (limit_texts || window != BASELINE_RUNS)) ||
        (program && action->use != DATABASE_READ) || (labels && index == REMOVE))
        return fail(error, "usage: taut history %s [--file FILE] %s", action_names[index],
                    action->usage);
    if (window < BASELINE_LEAST_RUNS)
        return fail(error, "--last must be at least %d", BASELINE_LEAST_RUNS);
    if (file && !*file)
        return fail(error, "--file is empty");
    for (char **label = labels; label && *label; label++) {
        g_autofree char *typed = *label;

        *label = g_strstrip(run_clean_text(typed, G_MAXSIZE));
        if (!**label)
            return fail(error, "--label is empty");
    }
    return true;
}

/* `show` judges one name, so a limit on another, such as a mistyped one, would flag nothing. */
static bool check_limits(const GArray *limits, const char *shown, GError **error)
{
    g_autofree char *name = run_clean_text(shown, G_MAXSIZE);

    for (guint i = 0; i < limits->len; i++) {
        const char *limited = g_array_index(limits, struct limit, i).name;

        if (limited && strcmp(limited, name) != 0)
            return fail(error, "--fail-above names '%s', but only '%s' is shown and judged",
                        limited, name);
    }
    return true;
}

/* Before the file is locked, since a large run takes a while to read. */
static bool open_runs(int index, struct request *request, GError **error)
{
    for (char **word = request->arguments; *word; word++) {
        if (index != ADD && (index != CHECK || read_id(*word, &(gint64){0})))
            continue;

        struct digest *digest = digest_open(*word, error);

        if (!digest)
            return false;
        g_ptr_array_add(request->digests, digest);
    }
    return true;
}

static struct database *open_history(enum database_use use, GError **error)
{
    g_autofree char *dir = g_build_filename(g_get_user_data_dir(), "taut", NULL);
    g_autofree char *usual = g_build_filename(dir, "history.sqlite", NULL);

    if (!file && use == DATABASE_CREATE && g_mkdir_with_parents(dir, 0700) != 0) {
        fail_errno(error, "cannot make %s (--file names another place)", dir);
        return NULL;
    }
    return database_open(file ?: usual, use, error);
}

static int run(char **arguments, GError **error)
{
    int index = names_choose(arguments[0], action_names, "action", error);

    if (index < 0 || !check_usage(index, g_strv_length(arguments + 1), error))
        return EXIT_USAGE;

    g_autoptr(GArray) limits = gate_parse(
        limit_texts ? (const char *const *)limit_texts : (const char *[]){"10%", NULL}, error);
    g_autoptr(GPtrArray) digests = g_ptr_array_new_with_free_func((GDestroyNotify)digest_free);
    g_autoptr(GString) text = g_string_new(NULL);
    json_auto_t *rows = json_array();
    struct request request = {
        arguments + 1, digests, {NULL, {program, labels}, limits, (guint)window, text, rows}};

    if (!limits || (index == SHOW && !check_limits(limits, arguments[1], error)))
        return EXIT_USAGE;
    if (open_runs(index, &request, error))
        request.trend.database = open_history(actions[index].use, error);
    if (!request.trend.database)
        return 1;

    int status = actions[index].run(&request, error);

    if (!database_close(request.trend.database, error))
        return 1;
    if (as_csv && index == LIST && json_array_size(rows) == 0)
        fputs("taut: no run matches\n", stderr);
    if (as_csv)
        cells_write_csv(json_incref(rows), actions[index].columns, stdout);
    else
        fputs(text->str + (text->str[0] == '\n'), stdout);
    return status;
}

static const char *const *list_actions(void)
{
    return action_names;
}

const struct command command_history = {
    .name = "history",
    .arguments = "add DIR... | list | show REGION | check [DIR|RUN] | remove RUN...",
    .summary = "Keep runs in a database, follow a region over time, and flag regressions",
    .details = "`check` judges a run, by default the latest, against earlier ones like it. Its\n"
               "exit status is 3 if the run is slower, and 4 if it cannot be judged.\n\n"
               "Examples:\n"
               "  taut history add --label nightly tau-4711.0\n"
               "  taut history show MPI_Allreduce\n"
               "  taut history show elapsed\n"
               "  taut history check --label nightly --fail-above 5% tau-4712.0\n",
    .options =
        (const GOptionEntry[]){
            {"file", 'f', 0, G_OPTION_ARG_FILENAME, &file,
             "Use this instead of ~/.local/share/taut/history.sqlite", "FILE"},
            {"label", 'l', 0, G_OPTION_ARG_FILENAME_ARRAY, &labels,
             "Give the added runs this label, or use only runs that have it", "LABEL"},
            {"program", 0, 0, G_OPTION_ARG_FILENAME, &program, "Use only this program's runs",
             "NAME"},
            {"fail-above", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &limit_texts,
             "Allow this much over the median, instead of 10%", "[REGION=]LIMIT"},
            {"last", 0, 0, G_OPTION_ARG_INT, &window, "Judge against N earlier runs, instead of 20",
             "N"},
            {"csv", 0, 0, G_OPTION_ARG_NONE, &as_csv, "Print `list` or `show` as CSV", NULL},
            {0},
        },
    .words = list_actions,
    .min_arguments = 1,
    .max_arguments = G_MAXINT,
    .run = run,
};
