/* A record that the first release wrote. Every later one must read it: never make it anew. */
#include "tests/unit/listing.h"
#include "tests/unit/recording.h"

enum { RANKS = 2 };

static void it_opens_with_the_same_counts(void **state)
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

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_opens_with_the_same_counts)};

    return run_record_tests(tests);
}
