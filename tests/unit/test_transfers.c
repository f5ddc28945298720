#include "tools/read/transfers.h"

#include "tests/unit/template_fixture.h"

static int set_up(void **state)
{
    *state = transfers_new();
    return 0;
}

static int tear_down(void **state)
{
    transfers_free(*state);
    return 0;
}

/* NULL if there is none. */
static const struct transfer *follow_call(void **state, struct call call)
{
    guint count;
    const struct transfer *found = transfers_follow(*state, &call, &count);

    assert_true(count <= 1);
    return count ? found : NULL;
}

static const struct transfer *follow(void **state, guint8 type, guint64 request, gint32 peer,
                                     gint64 tag, guint64 bytes)
{
    struct operation operation = {type,           .peer = peer,
                                  .tag = tag,     .communicator_index = 3,
                                  .value = bytes, .request = request};

    return follow_call(state, (struct call){.operations = &operation, .operation_count = 1});
}

static const struct transfer *complete(void **state, guint64 request)
{
    return follow(state, OPERATION_COMPLETE, request, 0, 0, 0);
}

static void expect(const struct transfer *transfer, guint8 type, guint8 stage, gint32 peer,
                   gint64 tag, guint64 bytes)
{
    assert_non_null(transfer);
    assert_int_equal(transfer->type, type);
    assert_int_equal(transfer->stage, stage);
    assert_int_equal(transfer->peer, peer);
    assert_int_equal(transfer->tag, tag);
    assert_int_equal(transfer->bytes, bytes);
}

static void completions_tell_what_they_completed(void **state)
{
    expect(follow(state, OPERATION_SEND, 0, 1, 2, 8), TRANSFER_SEND, TRANSFER_WHOLE, 1, 2, 8);
    assert_null(follow(state, OPERATION_SEND, 0, TAUT_NO_PEER, 2, 8));
    expect(follow(state, OPERATION_POST, 1, 4, 5, 99), TRANSFER_RECEIVE, TRANSFER_BEGUN, 4, 5, 99);
    follow(state, OPERATION_POST, 2, TAUT_ANY, TAUT_ANY, 99);
    follow(state, OPERATION_POST, 3, 6, 7, 99);
    expect(follow(state, OPERATION_COMPLETE_WILD, 2, 8, 9, 10), TRANSFER_RECEIVE, TRANSFER_DONE, 8,
           9, 10);
    expect(follow(state, OPERATION_COMPLETE_SHORT, 1, 0, 0, 11), TRANSFER_RECEIVE, TRANSFER_DONE, 4,
           5, 11);
    assert_null(follow(state, OPERATION_CANCEL, 3, 0, 0, 0));
    expect(follow(state, OPERATION_CANCELLED, 3, 0, 0, 0), TRANSFER_RECEIVE, TRANSFER_CANCELLED, 6,
           7, 99);
    for (guint64 request = 0; request < 5; request++)
        assert_null(complete(state, request));
}

static void collectives_are_followed(void **state)
{
    struct call call = {.kind = TAUT_KIND_COLLECTIVE, .region = 9, .peer = 2, .bytes = 4};

    call.detail = 16;
    call.request = 7;
    expect(follow_call(state, call), TRANSFER_COLLECTIVE, TRANSFER_WHOLE, 2, 0, 4);
    call.kind = TAUT_KIND_START_COLLECTIVE;
    expect(follow_call(state, call), TRANSFER_COLLECTIVE, TRANSFER_BEGUN, 2, 0, 4);

    const struct transfer *done = complete(state, 7);

    expect(done, TRANSFER_COLLECTIVE, TRANSFER_DONE, 2, 0, 4);
    assert_int_equal(done->received, 16);
    assert_int_equal(done->region, 9);
    call.form = CALL_UNFINISHED;
    assert_null(follow_call(state, call));
}

static void only_sends_fade(void **state)
{
    enum { REQUESTS = 300000 };

    for (guint64 request = 1; request <= REQUESTS; request++)
        follow(state, request % 100 == 1 ? OPERATION_POST : OPERATION_SEND, request, 1, 2, request);
    for (guint64 request = 1; request <= REQUESTS; request += 100)
        expect(complete(state, request), TRANSFER_RECEIVE, TRANSFER_DONE, 1, 2, request);
    expect(complete(state, REQUESTS - 250), TRANSFER_SEND, TRANSFER_DONE, 1, 2, REQUESTS - 250);
    expect(complete(state, REQUESTS - 130000), TRANSFER_SEND, TRANSFER_DONE, TAUT_ANY, TAUT_ANY, 0);
    assert_null(complete(state, REQUESTS - 130000));
    assert_null(complete(state, REQUESTS - 999));
    assert_null(complete(state, 2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(completions_tell_what_they_completed, set_up, tear_down),
        cmocka_unit_test_setup_teardown(collectives_are_followed, set_up, tear_down),
        cmocka_unit_test_setup_teardown(only_sends_fade, set_up, tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
