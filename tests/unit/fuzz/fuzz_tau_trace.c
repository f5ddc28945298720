/* The input is an event file, a NUL, and records. They are read as merged, and as two threads'. */
#include <string.h>

#include "tools/read/tau/trace_merge.h"
#include "tools/report/summary.h"
#include "tools/tree.h"

#include "tests/unit/fuzz/scratch.h"

/* What was accepted must convert, and what is written as TAU's must be accepted again. */
static void convert(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Summary) summary = summary_open(path, &error);

    if (!summary) {
        g_assert_nonnull(error);
        return;
    }
    tree_remove("out");
    g_mkdir_with_parents("out", 0700);

    g_autofree char *text = summary_text(summary, SUMMARY_ROWS);
    g_autoptr(GArray) files =
        export_run(summary->run, (char *[]){"tau", "tautrace", "paje", NULL}, "out",
                   &(struct export_options){0}, &(struct replay){0}, &error);

    g_assert_no_error(error);
    g_assert_true(g_utf8_validate(text, -1, NULL));
    if (files->len == 0)
        return;

    g_autoptr(Run) again = run_open("out/tau.trc", &error);

    g_assert_no_error(error);
    g_assert_cmpuint(again->threads->len, ==, summary->run->threads->len);
}

static void merge(void)
{
    g_autoptr(GArray) files = trace_files_in("in");
    g_autoptr(TraceMerge) merging =
        trace_merge_new(files, (struct trace_merge_options){true, true}, NULL);
    struct trace_record batch[64];
    struct trace_merge_totals totals;
    struct output definitions;

    if (!merging)
        return;
    while (trace_merge_next(merging, batch, G_N_ELEMENTS(batch)))
        continue;
    g_assert_true(output_open(&definitions, ".", "merged.edf", NULL));
    trace_merge_end(merging, &definitions, &totals, NULL);
    output_discard(&definitions);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    size_t text_size = strnlen(text, size), skipped = MIN(text_size + 1, size);

    scratch_enter();
    put_bytes("in/tau.edf", text, text_size);
    put_bytes("in/tau.trc", text + skipped, size - skipped);
    put_bytes("in/events.0.edf", text, text_size);
    put_bytes("in/tautrace.0.0.0.trc", text + skipped, size - skipped);
    put_bytes("in/tautrace.1.0.0.trc", text + skipped, (size - skipped) / 2);
    convert(size % 2 ? "in" : "in/tau.trc");
    merge();
    return 0;
}
