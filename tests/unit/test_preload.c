#include "spank/preload.h"

#include "tests/unit/template_fixture.h"

#define OURS "/p/lib/taut/"

static void probes_follow_the_settings_and_are_never_inherited(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *library, *settings, *list, *expected;
    } cases[] = {
        {OURS "libtaut.so", "io=1;heap=1", NULL, OURS "libtaut.so:" OURS "io.so:" OURS "heap.so"},
        {OURS "libtaut.so", "io=0;;heap=1;", "a.so b.so",
         OURS "libtaut.so:" OURS "heap.so:a.so:b.so"},
        {OURS "libtaut.so", "env.radio=1;io=10", OURS "io.so", OURS "libtaut.so"},
        {OURS "libtaut.so", NULL, "io.so:/lib/heap.so", OURS "libtaut.so:io.so:/lib/heap.so"},
        {NULL, "io=1", "/q/lib/taut/libtaut.so:/q/lib/taut/heap.so:a.so", "a.so"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        char *list = preload_list(cases[i].library, cases[i].settings, cases[i].list);

        assert_string_equal(list, cases[i].expected);
        free(list);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(probes_follow_the_settings_and_are_never_inherited),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
