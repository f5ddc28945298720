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

static void replace(char **word, char *by)
{
    g_free(*word);
    *word = by;
}

/* mpirun refuses to use both lists, so ours joins the public one wherever the user has that. */
bool launcher_forward(const char *names, GStrv command, GStrv *environment, GError **error)
{
    for (char **word = command; word[0] && word[1]; word++) {
        if (strcmp(*word, PUBLIC_LIST) == 0) {
            replace(word + 1, g_strjoin(";", names, word[1], NULL));
            return true;
        }
        if (strcmp(*word, "--tune") == 0 || strcmp(*word, "-tune") == 0)
            return fail(error,
                        "with --tune, mpirun's other nodes are measured only if it is told "
                        "to pass them %s",
                        names);
    }

    const char *variable = g_environ_getenv(*environment, "OMPI_MCA_" PUBLIC_LIST)
                               ? "OMPI_MCA_" PUBLIC_LIST
                               : "OMPI_MCA_" INTERNAL_LIST;
    g_autofree char *list = g_strjoin(";", names, g_environ_getenv(*environment, variable), NULL);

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
