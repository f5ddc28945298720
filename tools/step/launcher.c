#include "tools/step/launcher.h"

#include "spank/preload.h"

#define PUBLIC_LIST "mca_base_env_list"
/* Where mpirun collects the -x lines of tuning files. It goes with -x; the public list does not. */
#define INTERNAL_LIST "mca_base_env_list_internal"

bool launcher_is_daemon(const char *program)
{
    static const char *const daemons[] = {"orted", "prted", "hydra_pmi_proxy", "hydra_bstrap_proxy",
                                          NULL};
    g_autofree char *name = g_path_get_basename(program);

    return g_strv_contains(daemons, name);
}

static bool is_mpirun(const char *program)
{
    g_autofree char *name = g_path_get_basename(program);

    return g_str_has_prefix(name, "mpirun") || g_str_has_prefix(name, "mpiexec");
}

static void replace(char **word, char *by)
{
    g_free(*word);
    *word = by;
}

/* mpirun reads a listed variable whose value has a '=' as NAME=VALUE, so those need a carrier. */
static char *list_variables(const GPtrArray *names, GStrv *environment)
{
    GString *list = g_string_new(NULL);

    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i], *value = g_environ_getenv(*environment, name);
        bool needs_carrier = strchr(value, '=');
        g_autofree char *listed = g_strconcat(needs_carrier ? "TAUT_FORWARD_" : "", name, NULL);
        g_autofree char *assignment = g_strconcat(name, "=", value, NULL);

        if (needs_carrier)
            *environment = g_environ_setenv(*environment, listed, assignment, TRUE);
        g_string_append_printf(list, "%s%s", i ? ";" : "", listed);
    }
    return g_string_free(list, FALSE);
}

/* mpirun refuses to use both lists, so ours joins the public one wherever the user has that. */
bool launcher_forward(const GPtrArray *names, GStrv command, GStrv *environment, GError **error)
{
    g_autofree char *ours = list_variables(names, environment);

    for (char **word = command; word[0] && word[1]; word++) {
        if (strcmp(*word, PUBLIC_LIST) == 0) {
            replace(word + 1, g_strjoin(";", ours, word[1], NULL));
            return true;
        }
        if (is_mpirun(command[0]) && (strcmp(*word, "--tune") == 0 || strcmp(*word, "-tune") == 0))
            return fail(error,
                        "with --tune, mpirun's other nodes are measured only if the tuning "
                        "file has an -x line for each of %s",
                        ours);
    }

    const char *variable = g_environ_getenv(*environment, "OMPI_MCA_" PUBLIC_LIST)
                               ? "OMPI_MCA_" PUBLIC_LIST
                               : "OMPI_MCA_" INTERNAL_LIST;
    g_autofree char *list = g_strjoin(";", ours, g_environ_getenv(*environment, variable), NULL);

    *environment = g_environ_setenv(*environment, variable, list, TRUE);
    return true;
}

void launcher_keep_preload(const char *library, GStrv command)
{
    for (char **word = command; word[0] && word[1]; word++) {
        if (strcmp(word[0], "-x") != 0 || !g_str_has_prefix(word[1], "LD_PRELOAD="))
            continue;

        g_autofree char *list = preload_list(library, strchr(word[1], '=') + 1);

        replace(word + 1, g_strconcat("LD_PRELOAD=", list, NULL));
    }
}
