/* The input is a template, and then the site's file. */
#include <string.h>
#include <unistd.h>

#include "tests/unit/fuzz/scratch.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) yaml = g_string_new_len((const char *)data, (gssize)size);
    g_autoptr(GError) error = NULL;

    scratch_enter();
    scratch_confine(yaml->str, yaml->len);
    put_bytes("t.yaml", yaml->str, yaml->len);
    scratch_check_spec("t.yaml");
    put_bytes(SITE_FILE, yaml->str, yaml->len);

    g_autoptr(Draft) draft = try_spec("trace", &error);

    g_assert_true(!draft != !error);
    unlink(SITE_FILE);
    return 0;
}
