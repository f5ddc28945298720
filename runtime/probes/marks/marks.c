/* What taut.h finds, and the marks that are no scopes. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/core/value.h"
#include "runtime/probes/marks/mark_names.h"

void taut_mark_record_on(struct taut_thread *thread, taut_handle counter, double value)
{
    int kind = taut_mark_kind(counter);

    if (kind != TAUT_MARK_COUNTER && kind != TAUT_MARK_DURATION) {
        if (counter && counter != TAUT_REGION_MORE)
            taut_process_note("a reading was left out: %u is not the handle of a counter", counter);
    } else if (isfinite(value)) {
        taut_value_put(thread, counter, value, TAUT_NOW);
    } else {
        taut_process_note("readings of \"%.*s\" that are not finite were left out",
                          TAUT_MARK_TEXT(counter));
    }
}

void taut_mark_record(taut_handle counter, double value)
{
    struct taut_thread *thread = taut_thread_hold();

    if (!thread)
        return;
    taut_mark_record_on(thread, counter, value);
    taut_thread_release(thread);
}

static void put_metadata(const char *key, size_t key_length, const char *value, size_t value_length)
{
    TAUT_AS_GUEST;
    char whole_key[TAUT_MARK_TEXT_BYTES], whole_value[4 * TAUT_MARK_TEXT_BYTES];

    if (!taut_process_start())
        return;
    if (!key) {
        taut_process_note("metadata whose key is NULL was left out");
        return;
    }
    snprintf(whole_key, sizeof whole_key, "%.*s", (int)key_length, key);
    snprintf(whole_value, sizeof whole_value, "%.*s", (int)value_length, value ? value : "");
    taut_process_attribute(whole_key, whole_value);
}

void taut_mark_metadata(const char *key, size_t key_length, const char *value, size_t value_length)
{
    TAUT_ON_OWN_STACK(put_metadata, key, key_length, value, value_length);
}

void taut_mark_category(const char *text, size_t length)
{
    struct taut_thread *thread = taut_thread_hold();

    if (!thread)
        return;
    taut_category_set(thread, length ? taut_mark_look_up(TAUT_MARK_CATEGORY, text, length) : 0);
    taut_thread_release(thread);
}

void taut_mark_pause(int is_paused)
{
    if (!is_paused) {
        taut_process.era &= ~TAUT_ERA_PAUSED;
    } else if (taut_process_start()) {
        taut_process.era |= TAUT_ERA_PAUSED;
        taut_process_note("the program disabled its instrumentation for a time: those calls and "
                          "regions are counted together as \"(paused)\"");
    }
}

/* A library's constructor may ask before the record has begun. */
const struct taut_marks *taut_marks_connect(void)
{
    static const struct taut_marks marks = {
        .name = taut_mark_name,
        .enter = taut_mark_enter,
        .leave = taut_mark_leave,
        .begin = taut_mark_begin,
        .end = taut_mark_end,
        .numbered = taut_mark_numbered,
        .next = taut_mark_next,
        .typed = taut_mark_typed,
        .end_innermost = taut_mark_end_innermost,
        .parameter = taut_mark_parameter,
        .record = taut_mark_record,
        .metadata = taut_mark_metadata,
        .category = taut_mark_category,
        .pause = taut_mark_pause,
    };

    return taut_process_setting("marks") ? &marks : NULL;
}
