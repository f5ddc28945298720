/* Not written yet. */
#include "tools/read/import.h"

static void *open_data(G_GNUC_UNUSED struct run *run, G_GNUC_UNUSED const char *const *paths,
                       G_GNUC_UNUSED GError **error)
{
    return NULL;
}

const struct importer importer_tau_trace = {.open = open_data};
