#include "runtime/probes/heap/module/blocks.h"

#include "tests/unit/template_fixture.h"

enum { THREADS = 3, ADDRESSES = 3000, STEPS = 60000 };

/* The threads' addresses lie between each other's. Returns the number of wrong answers. */
static gpointer put_and_take(gpointer data)
{
    guint thread = GPOINTER_TO_UINT(data), wrong = 0;
    g_autoptr(GRand) random = g_rand_new_with_seed(thread);
    g_autofree guint64 *sizes = g_new0(guint64, ADDRESSES);

    for (guint step = 0; step < STEPS + ADDRESSES; step++) {
        guint index = step < STEPS ? (guint)g_rand_int_range(random, 0, ADDRESSES) : step - STEPS;
        uintptr_t address = 0x10000 + 48 * (index * THREADS + thread);
        guint64 size = step < STEPS && g_rand_boolean(random) ? step + 1 : 0;
        struct block found = {0};

        if (size)
            wrong += !blocks_put((struct block){address, ~size, size}, &found);
        else
            found = blocks_take(address);
        wrong += found.size != sizes[index] || found.address != (found.size ? address : 0) ||
                 (found.size && found.site != ~found.size);
        sizes[index] = size;
    }
    return GUINT_TO_POINTER(wrong);
}

static void threads_get_back_what_they_put(G_GNUC_UNUSED void **state)
{
    GThread *threads[THREADS];

    for (guint i = 0; i < THREADS; i++)
        threads[i] = g_thread_new(NULL, put_and_take, GUINT_TO_POINTER(i));
    for (guint i = 0; i < THREADS; i++)
        assert_null(g_thread_join(threads[i]));
    assert_int_equal(blocks_bytes(), 0);
}

static void a_child_begins_with_no_blocks(G_GNUC_UNUSED void **state)
{
    struct block stale;

    assert_true(blocks_put((struct block){16, 1, 100}, &stale));
    assert_int_equal(blocks_bytes(), 100);
    blocks_before_fork();
    assert_int_equal(blocks_take(16).address, 0);
    blocks_in_child();
    assert_int_equal(blocks_bytes(), 0);
    assert_true(blocks_put((struct block){16, 1, 5}, &stale));
    assert_int_equal(stale.address, 0);
    assert_int_equal(blocks_take(16).size, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_get_back_what_they_put),
        cmocka_unit_test(a_child_begins_with_no_blocks),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
