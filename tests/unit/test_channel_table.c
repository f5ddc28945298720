/* The memory of channels, where communicators are made without end and where traces have gaps. */
#include "tests/unit/template_fixture.h"
#include "tools/read/channel_table.h"

enum { COMMUNICATORS = 400 * 1000, BUSY = 1, IDLE, WAITING, FIRST_BRIEF };

struct rig {
    struct process processes[2];
    struct party parties[2];
    struct channel_cache caches[2];
    struct channel_table table;
    struct endpoint_pool pool;
};

static void rig_init(struct rig *rig)
{
    *rig = (struct rig){.table = channel_table_new(), .pool.size = sizeof(struct endpoint)};
    for (guint rank = 0; rank < 2; rank++) {
        rig->processes[rank] = (struct process){.rank = rank, .uses_mpi = true};
        rig->parties[rank].is_traced = true;
        channel_table_join(&rig->table, &rig->caches[rank], &rig->processes[rank],
                           &rig->parties[rank]);
    }
}

static void rig_clear(struct rig *rig)
{
    channel_table_clear(&rig->table);
    endpoint_pool_clear(&rig->pool);
}

/* Rank 0 sends and rank 1 receives. */
static struct channel *channel_at(struct rig *rig, enum taut_direction end, guint64 communicator)
{
    struct channel *channel =
        channel_table_get(&rig->table, &rig->caches[end], end, communicator, !end);

    channel_refresh(channel, &rig->pool);
    return channel;
}

/* Whether it finds its match. */
static bool add(struct rig *rig, enum taut_direction end, guint64 communicator)
{
    struct endpoint *endpoint = endpoint_new(&rig->pool, 0);
    struct endpoint *match =
        channel_add(channel_at(rig, end, communicator), &rig->pool, end, endpoint);

    if (match) {
        endpoint_free(&rig->pool, match);
        endpoint_free(&rig->pool, endpoint);
    }
    return match;
}

static bool pairs(struct rig *rig, guint64 communicator)
{
    return !add(rig, TAUT_SENT, communicator) && add(rig, TAUT_RECEIVED, communicator);
}

static void only_idle_channels_go_and_none_pairs_wrongly(G_GNUC_UNUSED void **state)
{
    struct rig rig;

    rig_init(&rig);
    assert_true(pairs(&rig, IDLE));
    assert_false(add(&rig, TAUT_SENT, WAITING));
    for (guint64 i = 0; i < COMMUNICATORS; i++)
        assert_true(pairs(&rig, FIRST_BRIEF + i) && pairs(&rig, BUSY));
    assert_in_range(g_hash_table_size(rig.table.channels), 3, COMMUNICATORS / 2);
    assert_true(add(&rig, TAUT_RECEIVED, WAITING));
    assert_true(pairs(&rig, IDLE));

    /* The sender's sum on IDLE is now short by one message, and would fit the wrong receive. */
    rig.parties[1].stretch++;
    channel_learn_sum(channel_at(&rig, TAUT_RECEIVED, IDLE), TAUT_RECEIVED, 2 * taut_tag_weight(0));
    channel_learn_sum(channel_at(&rig, TAUT_RECEIVED, BUSY), TAUT_RECEIVED,
                      COMMUNICATORS * taut_tag_weight(0));
    assert_false(add(&rig, TAUT_SENT, IDLE));
    assert_false(pairs(&rig, IDLE));
    assert_true(pairs(&rig, BUSY));
    rig_clear(&rig);
}

/* The sender's trace has resumed, and the receiver's does so only much later. */
static void histories_are_bounded_and_still_serve(G_GNUC_UNUSED void **state)
{
    enum { CHANNELS = 8000, MESSAGES = 260 };
    struct rig rig;

    rig_init(&rig);
    rig.parties[0].stretch++;
    rig.parties[1].is_traced = false;
    for (guint64 id = 1; id <= CHANNELS; id++) {
        channel_learn_sum(channel_at(&rig, TAUT_SENT, id), TAUT_SENT, taut_tag_weight(0));
        for (int i = 0; i < MESSAGES; i++)
            assert_false(add(&rig, TAUT_SENT, id));
    }
    assert_in_range(rig.pool.made, 1, CHANNELS * MESSAGES * 6 / 10);
    rig.parties[1] = (struct party){1, true};
    for (guint64 id = 1; id <= CHANNELS; id++) {
        channel_learn_sum(channel_at(&rig, TAUT_RECEIVED, id), TAUT_RECEIVED,
                          MESSAGES * taut_tag_weight(0));
        assert_true(add(&rig, TAUT_RECEIVED, id));
        assert_false(add(&rig, TAUT_RECEIVED, id));
    }
    rig_clear(&rig);
}

/* As where another tool has recorded some kind of send, but not its receive. */
static void unmatched_sends_are_not_searched_again_and_again(G_GNUC_UNUSED void **state)
{
    enum { STRAYS = 1000, STRAY_TAG = 7 };
    struct rig rig;

    rig_init(&rig);

    struct channel *channel = channel_at(&rig, TAUT_SENT, BUSY);

    for (int i = 0; i < STRAYS; i++) {
        assert_null(channel_add(channel, &rig.pool, TAUT_SENT, endpoint_new(&rig.pool, STRAY_TAG)));
        assert_true(pairs(&rig, BUSY));
        assert_in_range(channel->ends[TAUT_SENT].length, 0, STRAYS / 10);
    }
    assert_false(channel_is_settled(channel));
    channel_lose_step(channel, &rig.pool, TAUT_RECEIVED);
    assert_int_equal(rig.pool.spare_count, rig.pool.made);
    rig_clear(&rig);
}

static void long_queues_keep_each_tags_order(G_GNUC_UNUSED void **state)
{
    enum { TAGS = 300, STEPS = 50000, TURN = 700 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint64 counts[2][TAGS] = {0};
    struct rig rig;

    rig_init(&rig);
    for (int step = 0; step < STEPS; step++) {
        enum taut_direction end = (step / TURN + (g_rand_int_range(random, 0, 8) == 0)) % 2;
        int tag = g_rand_int_range(random, 0, TAGS);
        struct endpoint *endpoint = endpoint_new(&rig.pool, tag);
        guint64 number = endpoint->message.id = counts[end][tag]++;
        struct endpoint *match = channel_add(channel_at(&rig, end, BUSY), &rig.pool, end, endpoint);

        assert_int_equal(match != NULL, number < counts[!end][tag]);
        assert_true(match ? match->tag == tag && match->message.id == number && !match->channel
                          : endpoint->channel != NULL);
    }
    rig_clear(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_idle_channels_go_and_none_pairs_wrongly),
        cmocka_unit_test(unmatched_sends_are_not_searched_again_and_again),
        cmocka_unit_test(long_queues_keep_each_tags_order),
        cmocka_unit_test(histories_are_bounded_and_still_serve),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
