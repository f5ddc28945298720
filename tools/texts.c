#include "tools/texts.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static int by_version(gconstpointer a, gconstpointer b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

void texts_sort(GPtrArray *texts)
{
    g_ptr_array_sort(texts, by_version);
}

char *texts_join(const GPtrArray *texts, const char *separator)
{
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < texts->len; i++)
        g_string_append_printf(text, "%s%s", i ? separator : "", (const char *)texts->pdata[i]);
    return g_string_free(text, FALSE);
}

void texts_add_all(GPtrArray *texts, const char *const *words)
{
    for (; words && *words; words++)
        g_ptr_array_add(texts, g_strdup(*words));
}

char *texts_of_bytes(GBytes *bytes)
{
    gsize size = bytes ? g_bytes_get_size(bytes) : 0;

    return g_strndup(size ? g_bytes_get_data(bytes, NULL) : "", size);
}

gsize texts_mark_length(const char *text)
{
    return strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0 ? strlen(BYTE_ORDER_MARK)
                                                                        : 0;
}
