#include "tools/step/launcher.h"

#include "runtime/record/environment.h"
#include "spank/preload.h"
#include "tools/texts.h"

/* Open MPI 4 aborts if this list is set, from anywhere, and the command has -x as well. */
#define LIST "mca_base_env_list"

static bool is_named(const char *program, const char *const *names)
{
    g_autofree char *name = g_path_get_basename(program);

    return g_strv_contains(names, name);
}

bool launcher_is_daemon(const char *program)
{
    return is_named(
        program, (const char *[]){"orted", "prted", "hydra_pmi_proxy", "hydra_bstrap_proxy", NULL});
}

bool launcher_is_srun(const char *program)
{
    return is_named(program, (const char *[]){"srun", NULL});
}

static void replace(char **word, char *by)
{
    g_free(*word);
    *word = by;
}

/* The launcher's own words: from its name, or from a colon, up to the next program. */
static GPtrArray *find_options(GStrv command)
{
    GPtrArray *options = g_ptr_array_new();
    bool is_option = true;
    int values = 0; /* still to come, of an option that may well name a program */

    for (char **word = command + 1; *word; word++) {
        g_autofree char *program = is_option && !values ? g_find_program_in_path(*word) : NULL;

        is_option = is_option ? !program : strcmp(*word, ":") == 0;
        if (is_option)
            g_ptr_array_add(options, word);
        if (values)
            values--;
        else if (**word == '-' && g_str_has_suffix(*word, "mca"))
            values = 2;
        else if (g_regex_match_simple("^-(x|J|-job-name|-?launch-agent|-.*log)$", *word,
                                      G_REGEX_RAW, 0))
            values = 1;
    }
    return options;
}

/* Where the value of the last such option is; NULL if there is none. */
static char **find_value(const GPtrArray *options, const char *const *names)
{
    for (guint i = options->len; i-- > 0;) {
        char **word = options->pdata[i];

        if (g_strv_contains(names, *word) && word[1])
            return word + 1;
    }
    return NULL;
}

/* A value of srun's --export that has `names` too. */
static char *widen_export(const char *value, const GPtrArray *names)
{
    g_autofree char *ours = texts_join(names, ",");

    if (g_regex_match_simple("(^|,)ALL(,|$)", value, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return g_strdup(value);
    return g_strjoin(",", ours, g_ascii_strcasecmp(value, "NONE") == 0 ? NULL : value, NULL);
}

static void forward_through_srun(const GPtrArray *names, const GPtrArray *options)
{
    for (guint i = 0; i < options->len; i++) {
        char **word = options->pdata[i];

        if (g_str_has_prefix(*word, "--export=")) {
            g_autofree char *value = widen_export(strchr(*word, '=') + 1, names);

            replace(word, g_strconcat("--export=", value, NULL));
        } else if (strcmp(*word, "--export") == 0 && word[1]) {
            replace(word + 1, widen_export(word[1], names));
        }
    }
}

static void keep_preload(const char *library, const char *settings, const GPtrArray *options)
{
    for (guint i = 0; i < options->len; i++) {
        char **word = options->pdata[i];

        if (strcmp(word[0], "-x") != 0 || !word[1] || !g_str_has_prefix(word[1], "LD_PRELOAD="))
            continue;

        g_autofree char *list = preload_list(library, settings, strchr(word[1], '=') + 1);

        replace(word + 1, g_strconcat("LD_PRELOAD=", list, NULL));
    }
}

/* Each program of the command gets them before its own options, so that the user's win. */
static void insert_x_options(const GPtrArray *names, const GPtrArray *options, GStrv *command)
{
    GPtrArray *words = g_ptr_array_new();

    for (char **word = *command; *word; word++) {
        bool begins_program =
            word == *command ||
            (strcmp(*word, ":") == 0 && g_ptr_array_find((GPtrArray *)options, word, NULL));

        g_ptr_array_add(words, *word);
        for (guint i = 0; begins_program && i < names->len; i++) {
            g_ptr_array_add(words, g_strdup("-x"));
            g_ptr_array_add(words, g_strdup(names->pdata[i]));
        }
    }
    g_ptr_array_add(words, NULL);
    g_free(*command);
    *command = (GStrv)g_ptr_array_free(words, FALSE);
}

/* mpirun reads a listed variable whose value has a '=' as NAME=VALUE, so those need a carrier. */
static char *extend_list(const char *list, const char *delimiter, const GPtrArray *names,
                         GStrv *environment)
{
    GString *whole = g_string_new(NULL);

    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i], *value = g_environ_getenv(*environment, name);
        bool needs_carrier = strchr(value, '=');
        g_autofree char *listed = g_strconcat(needs_carrier ? "TAUT_FORWARD_" : "", name, NULL);
        g_autofree char *assignment = g_strconcat(name, "=", value, NULL);

        if (needs_carrier)
            *environment = g_environ_setenv(*environment, listed, assignment, TRUE);
        g_string_append_printf(whole, "%s%s", listed, delimiter);
    }
    return g_string_free(g_string_append(whole, list), FALSE);
}

/* Open MPI's parameters, after its files and the environment. Its components would only be slow. */
static char *ask_parameters(const char *ompi_info)
{
    const char *argv[] = {ompi_info, "--parsable", "--level", "9", "--param", "mca", "base", NULL};
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "OMPI_MCA_mca_base_component_path", "/dev/null", TRUE);
    char *text = NULL;

    g_spawn_sync(NULL, (char **)argv, environment, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &text,
                 NULL, NULL, NULL);
    return text;
}

/* ompi_info quotes a value that has a colon. */
static char *find_parameter(const char *parameters, const char *name)
{
    g_autofree char *key = g_strconcat(":param:", name, ":value:", NULL);
    const char *value = parameters ? strstr(parameters, key) : NULL;

    if (!value)
        return NULL;
    value += strlen(key);

    gsize length = strcspn(value, "\n"), quotes = length > 2 && memchr(value, ':', length);

    return g_strndup(value + quotes, length - 2 * quotes);
}

static bool forward_through_orte(const char *ompi_info, const GPtrArray *names,
                                 const GPtrArray *options, GStrv *command, GStrv *environment)
{
    static const char *const unforeseeable[] = {
        "--tune", "-tune", "--am", "-am", "mca_base_param_files", "mca_base_env_list_delimiter",
        NULL};
    g_autofree char *parameters = ask_parameters(ompi_info);
    g_autofree char *list = find_parameter(parameters, LIST);
    g_autofree char *delimiter = find_parameter(parameters, LIST "_delimiter");
    char **typed = find_value(options, (const char *[]){LIST, NULL});

    if (!list || !delimiter || find_value(options, unforeseeable))
        return false;
    if (typed) {
        replace(typed, extend_list(*typed, delimiter, names, environment));
    } else if (*list) {
        g_autofree char *whole = extend_list(list, delimiter, names, environment);

        *environment = g_environ_setenv(*environment, "OMPI_MCA_" LIST, whole, TRUE);
    } else {
        insert_x_options(names, options, command);
    }
    return true;
}

/* Hydra passes every variable by itself. */
static bool forward_through_mpirun(const GPtrArray *names, const char *library,
                                   const GPtrArray *options, GStrv *command, GStrv *environment)
{
    g_autofree char *found = g_find_program_in_path(**command);
    g_autofree char *mpirun = found ? realpath(found, NULL) : NULL;
    g_autofree char *bin = g_path_get_dirname(mpirun ? mpirun : "");
    g_autofree char *ompi_info = g_build_filename(bin, "ompi_info", NULL);

    if (!mpirun || !is_named(mpirun, (const char *[]){"orterun", "mpirun", "prte", NULL}) ||
        !g_file_test(ompi_info, G_FILE_TEST_IS_EXECUTABLE))
        return true;
    keep_preload(library, g_environ_getenv(*environment, TAUT_ENV_SETTINGS), options);
    if (is_named(mpirun, (const char *[]){"orterun", NULL}))
        return forward_through_orte(ompi_info, names, options, command, environment);
    insert_x_options(names, options, command);
    return true;
}

bool launcher_forward(const GPtrArray *names, const char *library, GStrv *command,
                      GStrv *environment, GError **error)
{
    g_autoptr(GPtrArray) options = find_options(*command);
    const char *exported = g_environ_getenv(*environment, "SLURM_EXPORT_ENV");
    g_autofree char *widened = exported ? widen_export(exported, names) : NULL;
    g_autofree char *listed = texts_join(names, " ");

    if (widened)
        *environment = g_environ_setenv(*environment, "SLURM_EXPORT_ENV", widened, TRUE);
    if (launcher_is_srun(**command))
        forward_through_srun(names, options);
    return forward_through_mpirun(names, library, options, command, environment) ||
           g_getenv("SLURM_JOB_ID") ||
           fail(error,
                "nodes that this mpirun reaches by ssh are measured only if you have it pass "
                "on %s",
                listed);
}
