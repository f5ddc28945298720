/* Scanning a node's file, wherever its blocks lie in relation to the scan's window. */
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/unit/template_fixture.h"
#include "tools/read/blocks.h"

enum { BLOCKS = 3000, SEED = 11 };

struct planted {
    guint64 offset;
    guint32 length;
    bool is_spoilt;
};

static guint8 byte_of(guint block, guint at)
{
    return (guint8)(block + 7 * at);
}

/* Mostly small, as real ones are; some are followed by space that was only reserved. */
static struct planted plant(GByteArray *file, guint number, GRand *random)
{
    gint32 longest = g_rand_int_range(random, 0, 10) ? 400 : 2 * BLOCK_WINDOW_BYTES;
    struct planted planted = {file->len, (guint32)g_rand_int_range(random, 1, longest),
                              g_rand_int_range(random, 0, 20) == 0};
    guint32 spare = g_rand_int_range(random, 0, 4) ? 0 : (guint32)g_rand_int_range(random, 0, 6000);
    struct taut_block block = {.type = TAUT_BLOCK_NOTE,
                               .span = taut_block_span(planted.length + spare)};

    g_byte_array_set_size(file, file->len + block.span);

    guint8 *start = memset(file->data + planted.offset, 0, block.span);
    guint8 *payload = start + sizeof block;

    for (guint at = 0; at < planted.length; at++)
        payload[at] = byte_of(number, at);
    taut_block_seal(&block, &(struct iovec){payload, planted.length}, 1);
    memcpy(start, &block, sizeof block);
    payload[planted.length - 1] ^= planted.is_spoilt;
    return planted;
}

static void every_block_is_found_and_loaded_as_written(G_GNUC_UNUSED void **state)
{
    static struct planted planted[BLOCKS];
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(GByteArray) file = g_byte_array_new();
    g_autoptr(GByteArray) payload = g_byte_array_new();
    g_autofree char *path = NULL;
    struct block_scan scan = {.fd = g_file_open_tmp(NULL, &path, NULL)};
    struct taut_block block;

    for (guint i = 0; i < BLOCKS; i++)
        planted[i] = plant(file, i, random);
    assert_int_equal(write(scan.fd, file->data, file->len), file->len);
    g_unlink(path);

    for (guint i = 0; i < BLOCKS; i++) {
        assert_true(block_scan_next(&scan));
        assert_int_equal(scan.offset, planted[i].offset);
        assert_int_equal(block_scan_load(&scan, &block, payload), !planted[i].is_spoilt);
        if (planted[i].is_spoilt)
            continue;
        assert_int_equal(payload->len, planted[i].length);
        for (guint at = 0; at < payload->len; at++)
            assert_int_equal(payload->data[at], byte_of(i, at));
    }
    assert_false(block_scan_next(&scan));
    assert_int_equal(scan.damaged, 0);
    close(scan.fd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_block_is_found_and_loaded_as_written),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
