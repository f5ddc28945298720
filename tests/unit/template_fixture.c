#include "tests/unit/template_fixture.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char *root;

int template_fixture_setup(void **state)
{
    g_autofree char *scratch = g_dir_make_tmp("taut-templates-XXXXXX", NULL);

    (void)state;
    if (!scratch || chdir(scratch) != 0)
        return -1;
    root = g_get_current_dir();

    g_autofree char *home = g_build_filename(root, "home", NULL);

    g_setenv("HOME", home, TRUE);
    g_unsetenv("XDG_CONFIG_HOME");
    g_unsetenv("TAUT_TEMPLATE_PATH");
    g_mkdir_with_parents("share/taut", 0700);
    return symlink(SOURCE_DIR "/templates", "share/taut/templates");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int template_fixture_teardown(void **state)
{
    (void)state;
    return nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void put_bytes(const char *path, const char *bytes, size_t length)
{
    g_autofree char *directory = g_path_get_dirname(path);

    g_mkdir_with_parents(directory, 0700);
    unlink(path); /* or GLib would sync the disk before replacing it */
    assert_true(g_file_set_contents(path, bytes, (gssize)length, NULL));
}

void put_file(const char *path, const char *text)
{
    put_bytes(path, text, strlen(text));
}

struct draft *try_spec(const char *spec, GError **error)
{
    static const char *const formats[] = {"perfetto", "paje", "otf2", "slog2", NULL};

    return spec_resolve(spec, root, formats, error);
}

char *settings_of(const char *spec)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Draft) draft = try_spec(spec, &error);

    assert_string_equal(error ? error->message : "", "");
    return experiment_to_settings(draft->experiment);
}

void assert_holds(const char *text, const char *part)
{
    assert_string_equal(strstr(text, part) ? part : text, part);
}

void assert_spec_sets(const char *spec, const char *items)
{
    g_autofree char *settings = settings_of(spec);
    g_autofree char *all = g_strconcat(";", settings, ";", NULL);
    g_autofree char *wanted = g_strconcat(";", items, ";", NULL);

    assert_holds(all, wanted);
}

void assert_spec_refused(const char *spec, const char *message_part)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Draft) draft = try_spec(spec, &error);

    assert_holds(draft ? "accepted" : error->message, message_part);
}

void assert_yaml_sets(const char *yaml, const char *items)
{
    put_file("t.yaml", yaml);
    assert_spec_sets("t.yaml", items);
}

void assert_yaml_refused(const char *yaml, const char *message_part)
{
    put_file("t.yaml", yaml);
    assert_spec_refused("t.yaml", message_part);
}
