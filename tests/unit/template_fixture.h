/* A scratch installation, home and working directory for the tests of templates. */
#ifndef TAUT_TESTS_TEMPLATE_FIXTURE_H
#define TAUT_TESTS_TEMPLATE_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include "tools/experiment/spec.h"

/* cmocka has a fail() of its own, which must come after that of tools/error.h. */
#include <cmocka.h>

/* Relative to the working directory, which is the installation's prefix. */
#define USER_TEMPLATES "home/.config/taut/templates/"
#define SITE_FILE "etc/taut/site.yaml"

/* Group fixtures. */
int template_fixture_setup(void **state);
int template_fixture_teardown(void **state);

/* Makes the file's directories too. */
void put_file(const char *path, const char *text);
void put_bytes(const char *path, const char *bytes, size_t length);

struct draft *try_spec(const char *spec, GError **error);

/* The flat settings of a SPEC that must be accepted. */
char *settings_of(const char *spec);

/* `items` is one or more whole, consecutive items of the flat settings. */
void assert_spec_sets(const char *spec, const char *items);
void assert_spec_refused(const char *spec, const char *message_part);

/* The same, for a file called t.yaml. */
void assert_yaml_sets(const char *yaml, const char *items);
void assert_yaml_refused(const char *yaml, const char *message_part);

void assert_holds(const char *text, const char *part);

#endif
