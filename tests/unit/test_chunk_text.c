/* A decoder that may hold only a part of each chunk, as among many thousands of lines. */
#include <unistd.h>

#include "tests/unit/recording.h"
#include "tools/read/decoder.h"

enum { CALLS = 20000, LITTLE = 1024 };

static void varied_calls(G_GNUC_UNUSED int rank, G_GNUC_UNUSED void *data)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    gint64 time = 0;

    for (int i = 0; i < CALLS; i++) {
        /* Stretches of long tokens and of short ones, so that either stream may run out first. */
        guint64 bytes = i / 700 % 2 ? g_rand_int(random) : 8;
        gint64 end = time + g_rand_int_range(random, 1, i % 50 ? 900 : 900000);

        mock_call((struct mock_call){time, end, i % 10 < 3 ? MOCK_TEST : MOCK_SEND,
                                     .communicator = TAUT_COMMUNICATOR_WORLD, .bytes = bytes});
        time = end + 10;
    }
    mock_finalize(time);
}

static struct run *recorded(void)
{
    assert_int_equal(record(&(struct recording){1, varied_calls, .elapsed = SECOND}), 0);
    return open_results();
}

static void a_part_at_a_time_gives_the_same_calls(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = recorded();
    struct decoder whole, parts;
    int count = 0;

    decoder_init(&whole, run, run->lines->pdata[0]);
    decoder_init(&parts, run, run->lines->pdata[0]);
    parts.text.most_held = LITTLE;
    for (; decoder_next(&whole); count++) {
        assert_true(decoder_next(&parts));
        assert_int_equal(parts.call.start, whole.call.start);
        assert_int_equal(parts.call.end, whole.call.end);
        assert_int_equal(parts.call.region, whole.call.region);
        assert_int_equal(parts.call.bytes, whole.call.bytes);
    }
    assert_true(count > CALLS * 7 / 10);
    assert_false(decoder_next(&parts));
    assert_false(parts.met_damage);
    decoder_clear(&whole);
    decoder_clear(&parts);
}

static void a_chunk_that_vanishes_meanwhile_is_a_gap(G_GNUC_UNUSED void **state)
{
    g_autoptr(Run) run = recorded();
    struct decoder decoder;
    guint32 last = 0;

    decoder_init(&decoder, run, run->lines->pdata[0]);
    decoder.text.most_held = LITTLE;
    assert_true(decoder_next(&decoder));
    assert_int_equal(truncate(RESULTS "/record/node0.raw", 0), 0);
    while (decoder_next(&decoder))
        last = decoder.call.region;
    assert_int_equal(last, REGION_NOT_TRACED);
    assert_true(decoder.met_damage);
    decoder_clear(&decoder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_part_at_a_time_gives_the_same_calls),
        cmocka_unit_test(a_chunk_that_vanishes_meanwhile_is_a_gap),
    };

    return run_record_tests(tests);
}
