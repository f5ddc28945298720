/* Damage costs only what it touches and is reported, whether it comes before packing or after. */
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "runtime/core/thread.h"
#include "tests/unit/listing.h"
#include "tests/unit/recording.h"
#include "tests/unit/vandal.h"

enum { RANKS = 3, VICTIM = 1, CHUNKS = 5, CHUNK_CALLS = 200, CALLS = CHUNKS * CHUNK_CALLS };

enum stage { RAW, PACKED_AFTERWARDS, PACKED };

/* With `data`, the last rank is killed at its end. */
static void barriers(int rank, void *data)
{
    for (gint64 i = 0; i < CALLS; i++) {
        if (i > 0 && i % CHUNK_CALLS == 0)
            mock_end_chunk();
        mock_call((struct mock_call){i * 400, i * 400 + 40, MOCK_BARRIER, .peer = TAUT_NO_PEER});
    }
    mock_finalize(MS);
    if (data && rank == RANKS - 1)
        raise(SIGKILL);
}

static enum stage begin(void **state)
{
    enum stage stage = GPOINTER_TO_INT(*state);

    assert_int_equal(record(&(struct recording){RANKS, barriers, .probes = 2, .elapsed = MS}), 0);
    if (stage == PACKED)
        pack_results();
    return stage;
}

static struct block_scan block_at(int rank, enum taut_block_type type, guint index)
{
    g_autoptr(GArray) blocks = blocks_of(rank, type);

    assert_true(index < blocks->len);
    return g_array_index(blocks, struct block_scan, index);
}

/* `profiled` and `traced` are the calls that are left of the victim's. */
static void assert_outcome(enum stage stage, guint profiled, guint traced, const char *remark)
{
    if (stage == PACKED_AFTERWARDS)
        pack_results();

    g_autoptr(Summary) summary = open_summary(RESULTS);
    g_autofree char *text = summary_text(summary, SUMMARY_ROWS);
    guint64 calls[RANKS] = {0};

    for (guint i = 0; i < summary->run->threads->len; i++) {
        const struct thread *thread = summary->run->threads->pdata[i];

        calls[thread->process->rank] += total_of(summary->run, thread, "MPI_Barrier").calls;
    }
    for (int rank = 0; rank < RANKS; rank++)
        assert_int_equal(calls[rank], rank == VICTIM ? profiled : CALLS);
    assert_int_equal(summary->trace.calls, (RANKS - 1) * CALLS + traced);
    assert_holds(text, remark);
    assert_false(summary->coverage->is_complete);
}

static void flipped_event(void **state)
{
    enum stage stage = begin(state);

    flip_byte(VICTIM, block_at(VICTIM, TAUT_BLOCK_EVENTS, 2).next - 1);
    assert_outcome(stage, CALLS, CALLS - CHUNK_CALLS, "part of the trace of rank 1 is damaged");
}

static void flipped_header(void **state)
{
    enum stage stage = begin(state);

    flip_byte(VICTIM,
              block_at(VICTIM, TAUT_BLOCK_EVENTS, 2).offset + offsetof(struct taut_block, length));
    assert_outcome(stage, CALLS, CALLS - CHUNK_CALLS, "the record of node1 is damaged");
}

static void flipped_profile(void **state)
{
    enum stage stage = begin(state);

    flip_byte(VICTIM, block_at(VICTIM, TAUT_BLOCK_PROFILE, 0).next - 1);
    assert_outcome(stage, 0, CALLS, "rank 1: the record stops short");
}

/* The other ranks' names stand in. */
static void flipped_names(void **state)
{
    enum stage stage = begin(state);

    flip_byte(VICTIM, block_at(VICTIM, TAUT_BLOCK_REGIONS, 0).next - 1);
    assert_outcome(stage, CALLS, CALLS, "the record of node1 is damaged");
}

static void truncated_file(void **state)
{
    enum stage stage = begin(state);
    g_autofree char *path = file_of(VICTIM);

    assert_int_equal(truncate(path, (off_t)block_at(VICTIM, TAUT_BLOCK_EVENTS, 3).next - 1), 0);
    assert_outcome(stage, 0, 3 * CHUNK_CALLS, "rank 1: the record stops short");
}

static void missing_file(void **state)
{
    enum stage stage = begin(state);
    g_autofree char *path = file_of(VICTIM);

    assert_int_equal(unlink(path), 0);
    assert_outcome(stage, 0, 0, "rank 1: no record");
}

static void later_format(void **state)
{
    enum stage stage = begin(state);
    struct block_scan chunk = block_at(VICTIM, TAUT_BLOCK_EVENTS, 2);

    postdate_block(VICTIM, &chunk);
    assert_outcome(stage, CALLS, CALLS - CHUNK_CALLS, "from a later Taut");
}

static void a_wholly_later_record_is_refused(void **state)
{
    g_autoptr(GError) error = NULL;

    begin(state);
    for (int rank = 0; rank < RANKS; rank++) {
        for (int type = TAUT_BLOCK_PROCESS; type <= TAUT_BLOCK_NOTE; type++) {
            g_autoptr(GArray) blocks = blocks_of(rank, type);

            for (guint i = 0; i < blocks->len; i++)
                postdate_block(rank, &g_array_index(blocks, struct block_scan, i));
        }
    }
    assert_null(run_open(RESULTS, &error));
    assert_holds(error->message, "from a later Taut");
}

/* The file gets a torn copy of the chunk that the live file supplied, as from a kill in a flush. */
static void a_write_torn_by_a_kill_is_no_damage(void **state)
{
    assert_int_equal(record(&(struct recording){RANKS, barriers, state, .elapsed = MS}), SIGKILL);

    struct block_scan chunk = block_at(RANKS - 1, TAUT_BLOCK_EVENTS, CHUNKS - 1);
    g_autofree char *path = file_of(RANKS - 1);
    g_autofree char *bytes = read_text(path);

    put_bytes(RESULTS "/record/node2+early.raw", bytes + chunk.offset, chunk.block.span / 2);
    for (int pass = 0; pass < 2; pass++, pack_results()) {
        g_autoptr(Summary) summary = open_summary(RESULTS);

        assert_false(summary->run->is_damaged);
        assert_int_equal(summary->trace.calls, RANKS * CALLS);
    }
}

/* As when the raw file is packed while someone asks for a report. */
static void a_file_that_goes_after_it_was_indexed_is_told_of(void **state)
{
    begin(state);

    g_autoptr(Run) run = open_results();
    g_autofree char *path = file_of(VICTIM);

    assert_int_equal(truncate(path, 0), 0);
    assert_int_equal(total_of(run, run->threads->pdata[VICTIM], "MPI_Barrier").calls, 0);
    assert_true(run->is_damaged);
    assert_holds(run->notes->pdata[0], "node1.raw changed or failed while it was read");
}

static void a_note_for_every_rank_crowds_out_no_other(void **state)
{
    begin(state);

    g_autoptr(Run) run = open_results();

    for (int rank = 0; rank < 1000; rank++)
        run_note(run, "rank %d is odd", rank);
    run_note(run, "run: taut finish");
    assert_in_range(run->notes->len, 3, 50);
    assert_holds(run->notes->pdata[run->notes->len - 2], "any more like this are left out");
    assert_string_equal(run->notes->pdata[run->notes->len - 1], "run: taut finish");
}

/* Without `data`, it is killed. */
static void attempt(G_GNUC_UNUSED int rank, void *data)
{
    mock_call((struct mock_call){0, 0, MOCK_BARRIER, .peer = TAUT_NO_PEER});
    if (!data)
        raise(SIGKILL);
}

static void a_later_step_does_not_change_how_a_rank_ended(void **state)
{
    assert_int_equal(record(&(struct recording){1, attempt, .elapsed = SECOND}), SIGKILL);
    assert_int_equal(rename(RESULTS "/record/node0.raw", "killed.raw"), 0);
    assert_int_equal(record(&(struct recording){1, attempt, state, .elapsed = 9 * SECOND}), 0);
    assert_int_equal(rename(RESULTS "/record/node0.raw", RESULTS "/record/node0+2.raw"), 0);
    assert_int_equal(rename("killed.raw", RESULTS "/record/node0+1.raw"), 0);

    g_autoptr(Run) run = open_results();
    guint killed = 0;

    assert_int_equal(run->processes->len, 2);
    for (guint i = 0; i < run->processes->len; i++) {
        const struct process *process = run->processes->pdata[i];

        killed += process->ending == ENDING_SIGNAL && process->ending_code == SIGKILL &&
                  process->end == SECOND;
    }
    assert_int_equal(killed, 1);
}

static void *pass_for_readings(void *has_scope)
{
    if (has_scope)
        mock_scope_enter(100, "user", "step");
    mock_call((struct mock_call){200, 300, MOCK_BARRIER, .peer = TAUT_NO_PEER});
    if (has_scope)
        mock_scope_leave(400);
    taut_thread.lane = TAUT_LANE_READINGS;
    taut_thread_name(&taut_thread, "impostor");
    taut_thread.lane = TAUT_LANE_NONE;
    return NULL;
}

static void with_impostors(G_GNUC_UNUSED int rank, G_GNUC_UNUSED void *data)
{
    for (gintptr has_scope = 0; has_scope < 2; has_scope++) {
        pthread_t thread;

        pthread_create(&thread, NULL, pass_for_readings, (void *)has_scope);
        pthread_join(thread, NULL);
    }
    mock_call((struct mock_call){500, 600, MOCK_BARRIER, .peer = TAUT_NO_PEER});
    mock_finalize(MS);
}

static void calls_in_a_lane_of_readings_are_passed_over(G_GNUC_UNUSED void **state)
{
    assert_int_equal(record(&(struct recording){1, with_impostors, .elapsed = MS}), 0);

    g_autoptr(Summary) summary = open_summary(RESULTS);

    assert_int_equal(summary->run->readings->len, 2);
    assert_int_equal(summary->trace.calls, 1);
}

#define AT_STAGE(test, stage)                                                                      \
    {                                                                                              \
#test ", " #stage, test, NULL, NULL, GINT_TO_POINTER(stage)                                \
    }
#define AT_EACH_STAGE(test)                                                                        \
    AT_STAGE(test, RAW), AT_STAGE(test, PACKED_AFTERWARDS), AT_STAGE(test, PACKED)

int main(void)
{
    const struct CMUnitTest tests[] = {
        AT_EACH_STAGE(flipped_event),
        AT_EACH_STAGE(flipped_header),
        AT_EACH_STAGE(flipped_profile),
        AT_EACH_STAGE(flipped_names),
        AT_EACH_STAGE(truncated_file),
        AT_EACH_STAGE(missing_file),
        AT_EACH_STAGE(later_format),
        cmocka_unit_test(a_wholly_later_record_is_refused),
        cmocka_unit_test(a_write_torn_by_a_kill_is_no_damage),
        cmocka_unit_test(a_file_that_goes_after_it_was_indexed_is_told_of),
        cmocka_unit_test(a_note_for_every_rank_crowds_out_no_other),
        cmocka_unit_test(calls_in_a_lane_of_readings_are_passed_over),
        cmocka_unit_test(a_later_step_does_not_change_how_a_rank_ended),
    };

    return run_record_tests(tests);
}
