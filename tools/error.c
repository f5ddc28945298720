#include "tools/error.h"

#include <errno.h>

bool fail(GError **error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(TAUT_ERROR, TAUT_ERROR_FAILED, format, arguments));
    va_end(arguments);
    return false;
}

bool fail_errno(GError **error, const char *format, ...)
{
    const char *cause = g_strerror(errno);
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *action = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(error, "%s: %s", action, cause);
}

bool fail_out_of_time(GError **error)
{
    g_set_error_literal(error, TAUT_ERROR, TAUT_ERROR_OUT_OF_TIME, "out of time");
    return false;
}
