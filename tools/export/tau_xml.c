/* Not written yet. */
#include "tools/export/export.h"

static bool write_files(struct export *export, G_GNUC_UNUSED GError **error)
{
    export_remark(export, "this format is not written yet");
    return true;
}

const struct exporter exporter_tauxml = {"tauxml", "tauprofile.xml", "ParaProf",
                                         .write = write_files};
