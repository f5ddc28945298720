/* A record of each format version. Every later release must read them: never make them anew. */
#include "tests/unit/listing.h"
#include "tests/unit/recording.h"

enum { RANKS = 2 };

static void version_1_has_its_calls_and_messages(void **state)
{
    static const struct {
        const char *region;
        guint64 calls, sent, received;
    } wanted[] = {
        {"MPI_Init", 1, 0, 0},         {"MPI_Comm_dup", 1, 0, 0},   {"MPI_Irecv", 41, 0, 0},
        {"MPI_Isend", 40, 520, 0},     {"MPI_Waitall", 20, 0, 520}, {"MPI_Sendrecv", 20, 160, 160},
        {"MPI_Allreduce", 20, 80, 80}, {"MPI_Test", 50, 0, 0},      {"MPI_Cancel", 1, 0, 0},
        {"MPI_Wait", 1, 0, 0},         {"MPI_Finalize", 1, 0, 0},
    };
    g_autoptr(Summary) summary = open_summary(SOURCE_DIR "/tests/unit/fixtures/format-1");
    g_autofree char *text = summary_text(summary, G_MAXUINT);
    const struct run *run = summary->run;
    guint64 calls = 0;

    (void)state;
    assert_true(summary->coverage->is_complete);
    assert_int_equal(run->notes->len, 0);
    assert_int_equal(run->threads->len, RANKS);
    for (guint rank = 0; rank < RANKS; rank++) {
        for (gsize i = 0; i < G_N_ELEMENTS(wanted); i++) {
            struct row total = total_of(run, run->threads->pdata[rank], wanted[i].region);

            assert_int_equal(total.calls, wanted[i].calls);
            assert_int_equal(total.sent, wanted[i].sent);
            assert_int_equal(total.received, wanted[i].received);
            calls += total.calls;
        }
    }
    assert_int_equal(summary->trace.calls, calls);
    assert_int_equal(summary->trace.sends, 120);
    assert_int_equal(summary->trace.paired, 120);
    assert_holds(text, "main (format-1.c:");
}

static const struct spread *first_of(const struct summary *summary, enum split split)
{
    assert_true(summary->profile->splits[split]->len > 0);
    return &g_array_index(summary->profile->splits[split], struct spread, 0);
}

static void version_2_has_its_scopes_lanes_and_figures(G_GNUC_UNUSED void **state)
{
    g_autoptr(Summary) summary = open_summary(SOURCE_DIR "/tests/unit/fixtures/format-2");
    g_autofree char *stacks = read_text("stacks.folded"), *timeline = read_text("trace.paje");
    const struct quantities *quantities = &summary->profile->quantities;
    const struct run *run = summary->run;

    assert_true(summary->coverage->is_complete);
    assert_int_equal(total_of(run, run->threads->pdata[0], "step").calls, 10);
    assert_int_equal(summary->trace.calls, 1 + 1 + 10 + 10);
    assert_holds(stacks, "format-2;solve;step;write ");
    assert_holds(timeline, "\"residual\"");
    assert_string_equal(run->files->pdata[first_of(summary, BY_FILE)->key], "/dev/null");
    assert_string_equal(run_region(run, first_of(summary, BY_CATEGORY)->key)->name, "output");
    assert_int_equal(first_of(summary, BY_CATEGORY)->sent, 80);
    assert_int_equal(allocation_leak((struct allocation *)quantities->allocations->data), 1000);
    assert_int_equal(quantities->meters->len, 1);
    assert_string_equal(process_attribute(run->processes->pdata[0], "mesh"), "coarse");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_has_its_calls_and_messages),
        cmocka_unit_test(version_2_has_its_scopes_lanes_and_figures)};

    return run_record_tests(tests);
}
