/* The input is blocks, which are sealed afresh so that the fuzzer gets past the checksums. */
#include <jansson.h>
#include <string.h>

#include "tests/unit/fuzz/scratch.h"
#include "tools/read/blocks.h"
#include "tools/report/html/page.h"

/* Few enough that the seeds are thinned. */
enum { VIEWER_CALLS = 300 };

static void append_sealed(GByteArray *file, struct taut_block block, const guint8 *payload)
{
    guint start = file->len;

    g_byte_array_set_size(file, start + taut_block_span(block.length));

    guint8 *copy = file->data + start + sizeof block;

    memset(copy, 0, file->len - start - sizeof block);
    memcpy(copy, payload, block.length);
    if (block.type == TAUT_BLOCK_MODULE && block.length > sizeof(struct taut_module_block))
        scratch_confine((char *)copy + sizeof(struct taut_module_block),
                        block.length - sizeof(struct taut_module_block));
    taut_block_seal(&block, &(struct iovec){copy, block.length}, 1);
    memcpy(file->data + start, &block, sizeof block);
}

/* A bit of each block's process chooses between two nodes. */
static void write_record(const guint8 *data, gsize size)
{
    static const char *const paths[] = {"record/a.raw", "record/b.taut"};

    for (guint node = 0; node < G_N_ELEMENTS(paths); node++) {
        g_autoptr(GByteArray) file = g_byte_array_new();
        struct taut_block block;

        for (gsize at = 0; at + sizeof block <= size; at += block.length) {
            memcpy(&block, data + at, sizeof block);
            at += sizeof block;
            block.length = MIN(block.length, size - at);
            if (block.process % 2 == node)
                append_sealed(file, block, data + at);
        }
        put_bytes(paths[node], (const char *)file->data, file->len);
    }
}

static void check_reports(const struct summary *summary)
{
    g_autofree char *text = summary_text(summary, SUMMARY_ROWS);
    g_autofree char *brief = summary_brief(summary);
    g_autofree char *status = summary_status(summary);
    g_autofree char *json = summary_json(summary);
    g_autofree char *csv = NULL;
    size_t csv_size;
    FILE *out = open_memstream(&csv, &csv_size);
    json_t *root = json_loads(json, 0, NULL);

    for (enum split split = BY_REGION; split < SPLIT_COUNT; split++)
        report_csv(summary->run, split, out);
    report_matrix(summary->run, out);
    fclose(out);
    g_assert_true(json_is_object(root));
    g_assert_true(g_utf8_validate(text, -1, NULL) && g_utf8_validate(brief, -1, NULL));
    g_assert_true(g_utf8_validate(status, -1, NULL));
    g_assert_true(g_utf8_validate(csv, (gssize)csv_size, NULL));
    json_decref(root);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    struct replay replay = {0};

    scratch_enter();
    write_record(data, size);

    g_autoptr(Summary) summary = summary_open(".", &error);

    g_assert_no_error(error);

    summary_illustrate(summary);
    summary_replay(summary, (char *const *)export_names(), ".",
                   &(struct export_options){.viewer_calls = VIEWER_CALLS}, replay, &error);
    g_assert_no_error(error);
    g_assert_true(summary->trace.paired <= summary->trace.sends);
    check_reports(summary);
    page_write(summary, ".", PAGE_NAME, &error);
    g_assert_no_error(error);
    return 0;
}
