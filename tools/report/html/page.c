/*
 * The page is page.html with its @@NAMES@@ filled in. The run's data goes in compressed and in
 * base 64, so nothing that a program calls a region is ever part of the markup.
 */
#include "tools/report/html/page.h"

#include <gio/gio.h>
#include <string.h>

#include "tools/report/html/data.h"

enum { MOST_ROOM = 1000, LEAST_ROOM = 15, LARGEST_DATA = 9500 * 1000, FASTEST_COMPRESSION = 1 };

static const guint8 markup[] = {
#include "generated/page_html.inc"
    0};
static const guint8 style[] = {
#include "generated/page_css.inc"
    0};
static const guint8 script[] = {
#include "generated/page_js.inc"
    0};

/* The JSON, a NUL and the numbers. */
static char *pack(const struct page_data *data)
{
    g_autofree char *json = json_dumps(data->root, JSON_COMPACT | JSON_REAL_PRECISION(10));
    g_autoptr(GZlibCompressor) gzip =
        g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, FASTEST_COMPRESSION);
    g_autoptr(GOutputStream) memory = g_memory_output_stream_new_resizable();
    g_autoptr(GOutputStream) stream = g_converter_output_stream_new(memory, G_CONVERTER(gzip));

    g_output_stream_write_all(stream, json, strlen(json) + 1, NULL, NULL, NULL);
    if (data->numbers->len)
        g_output_stream_write_all(stream, data->numbers->data, data->numbers->len, NULL, NULL,
                                  NULL);
    g_output_stream_close(stream, NULL, NULL);
    return g_base64_encode(g_memory_output_stream_get_data(G_MEMORY_OUTPUT_STREAM(memory)),
                           g_memory_output_stream_get_data_size(G_MEMORY_OUTPUT_STREAM(memory)));
}

/* The numbers are bounded where they are gathered; tables and names get less room until all fits.
 */
static char *pack_to_fit(const struct summary *summary)
{
    for (guint room = MOST_ROOM;; room /= 2) {
        struct page_data data;

        data_make(&data, summary, room);

        char *packed = pack(&data);

        data_clear(&data);
        if (room <= LEAST_ROOM || strlen(packed) <= LARGEST_DATA)
            return packed;
        g_free(packed);
    }
}

/* As a Content-Security-Policy names the one script or style that it allows. */
static char *hash_of(const guint8 *text)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;

    g_checksum_update(checksum, text, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

bool page_write(const struct summary *summary, const char *dir, const char *name, GError **error)
{
    g_autofree char *data = pack_to_fit(summary);
    g_autofree char *style_hash = hash_of(style);
    g_autofree char *script_hash = hash_of(script);
    const char *const fillings[][2] = {
        {"STYLE_HASH", style_hash},
        {"SCRIPT_HASH", script_hash},
        {"STYLE", (const char *)style},
        {"SCRIPT", (const char *)script},
        {"DATA", data},
    };
    g_auto(GStrv) pieces = g_strsplit((const char *)markup, "@@", -1);
    struct output output;

    if (!output_open(&output, dir, name, error))
        return false;
    for (char **piece = pieces; *piece; piece++) {
        const char *text = *piece;

        for (gsize i = 0; i < G_N_ELEMENTS(fillings); i++)
            if (strcmp(*piece, fillings[i][0]) == 0)
                text = fillings[i][1];
        output_write(&output, text, strlen(text));
    }
    return output_publish(&output, error);
}
