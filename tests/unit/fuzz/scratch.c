#include "tests/unit/fuzz/scratch.h"

#include <stdlib.h>

static void leave(void)
{
    template_fixture_teardown(NULL);
}

void scratch_enter(void)
{
    static bool has_entered;

    if (has_entered)
        return;
    has_entered = true;
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    if (template_fixture_setup(NULL) != 0)
        g_error("cannot make a scratch directory");
    atexit(leave);
}

void scratch_confine(char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (text[i] == '/')
            text[i] = '_';
}

static void check_same(const struct experiment *again, const GError *error, const char *settings)
{
    g_assert_no_error(error);

    g_autofree char *repeated = experiment_to_settings(again);

    g_assert_cmpstr(repeated, ==, settings);
}

void scratch_check_spec(const char *spec)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Draft) draft = try_spec(spec, &error);

    if (!draft) {
        g_assert_true(error && *error->message);
        return;
    }

    g_autofree char *settings = experiment_to_settings(draft->experiment);
    g_autofree char *yaml = experiment_to_yaml(draft->experiment);
    g_autoptr(Experiment) from_settings = experiment_from_settings(settings, &error);

    check_same(from_settings, error, settings);
    put_file("again.yaml", yaml);

    g_autoptr(Draft) from_yaml = try_spec("again.yaml", &error);

    check_same(from_yaml ? from_yaml->experiment : NULL, error, settings);
}
