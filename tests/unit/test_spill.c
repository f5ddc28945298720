#include <string.h>
#include <unistd.h>

#include "tools/spill.h"

#include "tests/unit/template_fixture.h"

/* A record is its size, then that many bytes which tell its stream and place. */
static void append(struct spill *spill, guint stream, guint place, guint32 size)
{
    guint8 *out = spill_room(spill_stream(spill, stream), sizeof size + size + place % 7);

    out = mempcpy(out, &size, sizeof size);
    memset(out, (guint8)(stream + place), size);
    spill_commit(spill_stream(spill, stream), out + size);
}

static void expect(struct spill_reader *reader, guint stream, guint place, guint32 size)
{
    assert_true(spill_reader_has_more(reader));
    assert_true((gsize)(reader->end - reader->at) >= sizeof size + size);
    assert_memory_equal(reader->at, &size, sizeof size);
    reader->at += sizeof size + size;
    assert_int_equal(reader->at[-1], (guint8)(stream + place));
    assert_int_equal(*(reader->at - size), (guint8)(stream + place));
}

static guint32 next_size(GRand *random)
{
    return (guint32)g_rand_int_range(random, 1, g_rand_int_range(random, 0, 50) ? 200 : 9000);
}

static void interleaved_streams_come_back_in_order(G_GNUC_UNUSED void **state)
{
    enum { STREAMS = 10000, USED = 20, RECORDS = 20000 };
    g_autofree char *dir = g_dir_make_tmp("taut-XXXXXX", NULL);
    g_autoptr(Spill) spill = spill_new(dir, STREAMS);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct spill_reader readers[USED + 1];

    for (guint i = 0; i < RECORDS; i++) {
        guint stream = (guint)g_rand_int_range(random, 0, USED);

        append(spill, stream, i, next_size(random));
        assert_true(spill_stream(spill, stream)->end - spill_stream(spill, stream)->buffer < 10000);
    }
    assert_int_equal(rmdir(dir), 0);

    g_rand_set_seed(random, 1);
    for (guint i = 0; i <= USED; i++)
        spill_reader_init(&readers[i], spill_stream(spill, i));
    for (guint i = 0; i < RECORDS; i++) {
        guint stream = (guint)g_rand_int_range(random, 0, USED);

        expect(&readers[stream], stream, i, next_size(random));
    }
    for (guint i = 0; i <= USED; i++) {
        assert_false(spill_reader_has_more(&readers[i]));
        spill_reader_clear(&readers[i]);
    }
    assert_true(spill_check(spill, NULL));
}

static void only_large_data_needs_the_disk(G_GNUC_UNUSED void **state)
{
    g_autoptr(Spill) spill = spill_new("/dev/null/none", 2);
    g_autoptr(GError) error = NULL;
    struct spill_reader reader;

    for (guint i = 0; i < 1000; i++)
        append(spill, 1, i, 100);
    spill_reader_init(&reader, spill_stream(spill, 1));
    for (guint i = 0; i < 1000; i++)
        expect(&reader, 1, i, 100);
    assert_true(spill_check(spill, NULL));

    for (guint i = 0; i < 10000; i++)
        append(spill, 1, i, 100);
    spill_reader_init(&reader, spill_stream(spill, 1));
    assert_false(spill_reader_has_more(&reader));
    assert_false(spill_check(spill, &error));
    assert_string_equal(error->message,
                        "cannot keep a temporary file in /dev/null/none: Not a directory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interleaved_streams_come_back_in_order),
        cmocka_unit_test(only_large_data_needs_the_disk),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
