/* The tools return false or NULL and set a GError; only commands print. */
#ifndef TAUT_TOOLS_ERROR_H
#define TAUT_TOOLS_ERROR_H

#include <glib.h>
#include <stdbool.h>

#define TAUT_ERROR g_quark_from_static_string("taut")

enum taut_error { TAUT_ERROR_FAILED, TAUT_ERROR_USAGE, TAUT_ERROR_OUT_OF_TIME };

/* Both set `error` and return false. fail_errno appends the text for errno. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same, with TAUT_ERROR_OUT_OF_TIME. */
bool fail_out_of_time(GError **error);

#endif
