/* What goes into the event path comes out of the decoder, from raw and packed files alike. */
#include <unistd.h>

#include "tests/unit/listing.h"
#include "tests/unit/recording.h"
#include "tests/unit/vandal.h"

enum { TICK_NS = 4, CALLS = 30000, REQUESTS = 40000 };

/* Every length of varint is as likely as any other. */
static guint64 random_bits(GRand *random, int most)
{
    guint64 bits = (guint64)g_rand_int(random) << 32 | g_rand_int(random);

    return bits >> g_rand_int_range(random, 64 - most, 64);
}

static gint64 random_length(GRand *random)
{
    switch (g_rand_int_range(random, 0, 200)) {
    case 0:
        return TICK_NS * (gint64)random_bits(random, 35);
    case 1:
        return TICK_NS * (TAUT_TIME_ESCAPE + g_rand_int_range(random, -1, 2));
    default:
        return TICK_NS * (gint64)random_bits(random, 18);
    }
}

static struct mock_call *random_calls(void)
{
    static const enum mock_region regions[] = {MOCK_SEND, MOCK_RECV, MOCK_BARRIER};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    struct mock_call *calls = g_new(struct mock_call, CALLS);
    gint64 time = 0;

    for (struct mock_call *call = calls; call < calls + CALLS; call++) {
        if (call > calls && g_rand_boolean(random))
            *call = call[-1];
        else
            *call = (struct mock_call){.region = regions[g_rand_int_range(random, 0, 3)]};
        if (g_rand_boolean(random)) {
            call->communicator = (guint64)g_rand_int_range(random, 1, MOCK_COMMUNICATORS);
            call->peer = g_rand_int_range(random, TAUT_NO_PEER, MOCK_RANKS);
            call->bytes = random_bits(random, 48);
            call->tag = (gint64)random_bits(random, 31);
        }
        call->start = time + random_length(random);
        call->end = time = call->start + random_length(random);
    }
    return calls;
}

static void make_calls(int rank, void *data)
{
    const struct mock_call *calls = data;

    (void)rank;
    for (int i = 0; i < CALLS; i++)
        mock_call(calls[i]);
    mock_finalize(calls[CALLS - 1].end);
}

static bool next_of_program(struct decoder *decoder, const struct run *run)
{
    while (decoder_next(decoder))
        if (run_region(run, decoder->call.region)->role != REGION_OVERHEAD)
            return true;
    return false;
}

static void check_calls(const struct mock_call *calls)
{
    g_autoptr(Run) run = open_results();
    struct decoder decoder;
    struct row sends = {0};

    decoder_init(&decoder, run, run->threads->pdata[0]);
    for (const struct mock_call *call = calls; call < calls + CALLS; call++) {
        assert_true(next_of_program(&decoder, run));
        assert_string_equal(run_region(run, decoder.call.region)->name, mock_names[call->region]);
        assert_int_equal(decoder.call.start, call->start);
        assert_int_equal(decoder.call.end, call->end);
        assert_int_equal(decoder.call.peer, call->peer);
        assert_int_equal(decoder.call.bytes, call->bytes);
        assert_int_equal(decoder.call.detail, call->tag);
        if (call->region == MOCK_BARRIER)
            continue;
        assert_int_equal(decoder.call.operations[decoder.call.operation_count - 1].communicator,
                         call->communicator);
        if (call->region == MOCK_SEND) {
            sends.calls++;
            sends.sent += call->bytes;
            sends.exclusive += call->end - call->start;
        }
    }
    assert_false(next_of_program(&decoder, run));
    decoder_clear(&decoder);

    struct row total = total_of(run, run->threads->pdata[0], "MPI_Send");

    assert_int_equal(total.calls, sends.calls);
    assert_int_equal(total.sent, sends.sent);
    assert_int_equal(total.exclusive, sends.exclusive);
}

static void record_calls(struct mock_call *calls)
{
    assert_int_equal(
        record(&(struct recording){1, make_calls, calls, .elapsed = calls[CALLS - 1].end}), 0);
}

static void random_calls_decode_exactly(void **state)
{
    g_autofree struct mock_call *calls = random_calls();

    (void)state;
    record_calls(calls);
    check_calls(calls);
    pack_results();
    check_calls(calls);
}

static char *digest_of_results(void)
{
    g_autoptr(Summary) summary = open_summary(RESULTS);
    g_autofree char *json = summary_json(summary);
    g_autofree char *paje = read_text("trace.paje");
    g_autofree char *both = g_strconcat(json, paje, NULL);

    return g_compute_checksum_for_string(G_CHECKSUM_MD5, both, -1);
}

static void assert_results(const char *wanted)
{
    g_autofree char *digest = digest_of_results();

    assert_string_equal(digest, wanted);
}

/* A packer that is killed after its rename leaves both files. */
static void packing_changes_no_result(void **state)
{
    g_autofree struct mock_call *calls = random_calls();

    (void)state;
    record_calls(calls);

    g_autofree char *wanted = digest_of_results();
    g_autofree char *raw = file_of(0);

    assert_int_equal(link(raw, "kept"), 0);
    pack_results();
    assert_int_not_equal(access(raw, F_OK), 0);
    assert_results(wanted);
    pack_results();
    assert_results(wanted);
    assert_int_equal(rename("kept", raw), 0);
    assert_results(wanted);
    pack_results();
    assert_results(wanted);
}

/* Messages to itself, completed by one call, last first. */
static void wait_for_many(int rank, void *data)
{
    g_autofree struct mock_request *requests = g_new0(struct mock_request, REQUESTS);
    struct mock_call wait = {MS, 2 * MS, MOCK_WAITALL, .peer = TAUT_NO_PEER};

    (void)data;
    for (int i = 0; i < REQUESTS; i++) {
        int message = i / 2;

        requests[i] = (struct mock_request){
            .call = {8 * i, 8 * i + 4, i % 2 ? MOCK_IRECV : MOCK_ISEND, .communicator = 1,
                     .peer = i % 6 == 1 ? TAUT_ANY : rank, .bytes = message + i % 4 / 3,
                     .tag = message % 7},
            .source = rank,
            .tag = message % 7,
            .bytes = message,
        };
        mock_start(&requests[i]);
    }
    mock_enter(&wait);
    for (int i = REQUESTS; i-- > 0;)
        mock_complete(&requests[i]);
    mock_leave(&wait);
}

static void a_wait_may_span_chunks(void **state)
{
    (void)state;
    assert_int_equal(record(&(struct recording){1, wait_for_many, .elapsed = 2 * MS}), 0);
    for (int pass = 0; pass < 2; pass++, pack_results()) {
        g_autoptr(Run) run = open_results();
        g_autoptr(Listing) listing = listing_of(run);
        g_autoptr(GArray) chunks = blocks_of(0, TAUT_BLOCK_EVENTS);

        assert_int_equal(g_array_index(chunks, struct block_scan, chunks->len - 2).block.count, 0);
        assert_int_equal(listing->totals.calls, REQUESTS + 1);
        assert_int_equal(listing->arrows->len, REQUESTS / 2);
        for (guint i = 0; i < listing->arrows->len; i++) {
            const struct arrow *arrow = &g_array_index(listing->arrows, struct arrow, i);

            assert_int_equal(arrow->bytes, REQUESTS / 2 - 1 - i);
            assert_int_equal(arrow->received_at, 2 * MS);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_calls_decode_exactly),
        cmocka_unit_test(packing_changes_no_result),
        cmocka_unit_test(a_wait_may_span_chunks),
    };

    return run_record_tests(tests);
}
