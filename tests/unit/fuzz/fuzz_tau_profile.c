/* The input is a tauprofile.xml if it begins with '<', and else a profile.N.C.T. */
#include <unistd.h>

#include "tools/analyse/profile.h"
#include "tools/export/export.h"
#include "tools/read/tau/profile_import.h"
#include "tools/report/pprof.h"

#include "tests/unit/fuzz/scratch.h"

static void print(struct tau_set *set, bool is_dump)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    struct pprof_options options = {.most_rows = 5, .has_extremes = true, .is_dump = is_dump};
    FILE *out = fopen("/dev/null", "we");

    for (guint i = 0; i < set->members->len; i++)
        g_ptr_array_add(members, &g_array_index(set->members, struct tau_member, i));
    g_assert_true(report_pprof(set, members, &options, out, NULL));
    fclose(out);
}

/* What was read can be written in the other format, and that can be read. */
static void convert(struct run *run, bool is_xml)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) files = export_run(run, (char *[]){is_xml ? "profile" : "tauxml", NULL}, ".",
                                         &(struct export_options){0}, &(struct replay){0}, &error);
    g_autoptr(Run) again = files ? run_open(is_xml ? "profile" : "tauprofile.xml", &error) : NULL;

    if (!again)
        g_error("%s", error->message);
    g_assert_true(again->threads->len == run->threads->len);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bool is_xml = size > 0 && data[0] == '<';
    const char *path = is_xml ? "in/tauprofile.xml" : "in/profile.0.0.0";
    g_autoptr(GError) error = NULL;

    scratch_enter();
    put_bytes(path, (const char *)data, size);

    g_autoptr(Run) run = run_open("in", &error);

    g_assert_true(!run != !error);
    if (run) {
        profile_free(profile_reduce(run));
        print(tau_imported_set(run), size % 2);
        convert(run, is_xml);
    }
    unlink(path);
    return 0;
}
