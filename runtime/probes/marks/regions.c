/* Marks that are scopes, and what becomes of those that do not nest. */
#include <stdio.h>

#include "runtime/core/names.h"
#include "runtime/probes/marks/mark_names.h"
#include "runtime/record/block.h"

/* Regions that are begun and never ended must cost neither endless memory nor endless searches. */
enum { MAX_OPEN = 1 << 16, MAX_SEARCH = 1024 };

#define SCOPE_KINDS                                                                                \
    (1u << TAUT_MARK_REGION | 1u << TAUT_MARK_PHASE | 1u << TAUT_MARK_KOKKOS | 1u << TAUT_MARK_NVTX)

TAUT_INLINE bool is_scope(taut_handle handle)
{
    return SCOPE_KINDS >> taut_mark_kind(handle) & 1;
}

static bool is_region_or_phase(const struct taut_frame *frame)
{
    int kind = taut_mark_kind(frame->region);

    return kind == TAUT_MARK_REGION || kind == TAUT_MARK_PHASE;
}

static bool is_mark(const struct taut_frame *frame)
{
    return is_scope(frame->region);
}

/* A parameter belongs to the scope that it is in, and ends with it. */
static bool is_no_parameter(const struct taut_frame *frame)
{
    return taut_mark_kind(frame->region) != TAUT_MARK_PARAMETER;
}

static bool is_of_other_source(const struct taut_frame *frame)
{
    return !is_region_or_phase(frame) && is_no_parameter(frame);
}

static void note_unfinished(const struct taut_frame *frame)
{
    if (is_mark(frame))
        taut_process_note("the region \"%.*s\" was not ended, so it lasts until its thread's end",
                          TAUT_MARK_TEXT(frame->region));
}

__attribute__((constructor)) static void watch_for_unfinished(void)
{
    taut_scope_unfinished = note_unfinished;
}

__attribute__((cold)) static void note_bad_handle(taut_handle handle)
{
    if (handle)
        taut_process_note("a mark was left out: %u is not the handle of a region", handle);
}

__attribute__((cold)) static void refuse(taut_handle region)
{
    if (is_scope(region))
        taut_process_note("\"%.*s\" and other regions are left out while %d are open: some are "
                          "never ended",
                          TAUT_MARK_TEXT(region), MAX_OPEN);
    else
        note_bad_handle(region);
}

TAUT_INLINE void enter(struct taut_thread *thread, taut_handle region)
{
    if (taut_likely(is_scope(region) && thread->frames_top - thread->frames < MAX_OPEN))
        taut_scope_enter(thread, region, 0, TAUT_NOW);
    else
        refuse(region);
}

void taut_mark_enter_on(struct taut_thread *line, taut_handle region)
{
    enter(line, region);
}

void taut_mark_enter(taut_handle region)
{
    struct taut_thread *thread = taut_thread_hold();

    if (!thread)
        return;
    enter(thread, region);
    taut_thread_release(thread);
}

/* Regions and phases count as one kind. */
static bool is_wanted(const struct taut_frame *frame, int kind, taut_handle base)
{
    const struct taut_mark *mark = &taut_mark_table[(uint16_t)frame->region];

    if (base)
        return frame->region == base || (is_mark(frame) && mark->base == base);
    if (kind == TAUT_MARK_REGION)
        return is_region_or_phase(frame);
    return frame->region == TAUT_REGION_MORE || (mark->kind == kind && !mark->base);
}

static struct taut_frame *find(struct taut_thread *thread, int kind, taut_handle base)
{
    ptrdiff_t depth = thread->frames_top - thread->frames;

    for (ptrdiff_t i = 1; i <= depth && i <= MAX_SEARCH; i++)
        if (is_wanted(thread->frames_top - i, kind, base))
            return thread->frames_top - i;
    return NULL;
}

/* A region that is still open inside has more likely lost its end than been meant to overlap. */
void taut_mark_leave_on(struct taut_thread *thread, taut_handle region)
{
    if (!is_scope(region)) {
        note_bad_handle(region);
        return;
    }

    struct taut_frame *frame = find(thread, 0, region);

    if (!frame) {
        taut_process_note("the region \"%.*s\" was ended when it was not open on that thread",
                          TAUT_MARK_TEXT(region));
        return;
    }
    for (const struct taut_frame *inner = frame + 1; inner < thread->frames_top; inner++)
        if (is_region_or_phase(inner))
            taut_process_note("the region \"%.*s\" was still open at the end of \"%.*s\", so it "
                              "ends there too",
                              TAUT_MARK_TEXT(inner->region), TAUT_MARK_TEXT(frame->region));
    taut_scope_cut(thread, frame, is_of_other_source);
}

void taut_mark_leave(taut_handle region)
{
    struct taut_thread *thread = taut_thread_hold();

    if (!thread)
        return;

    const struct taut_frame *top = taut_scope_top(thread);

    if (taut_likely(top && top->region == region && !top->site))
        taut_scope_pop(thread, TAUT_NOW, false);
    else
        taut_mark_leave_on(thread, region);
    taut_thread_release(thread);
}

static void enter_here(taut_handle region) __attribute__((alias("taut_mark_enter")));
static void leave_here(taut_handle region) __attribute__((alias("taut_mark_leave")));

void taut_mark_begin(int kind, const char *text, size_t length)
{
    enter_here(taut_mark_look_up(kind, text, length));
}

void taut_mark_end(int kind, const char *text, size_t length)
{
    leave_here(taut_mark_look_up(kind, text, length));
}

void taut_mark_pop(int kind, taut_handle base)
{
    struct taut_thread *thread = taut_thread_hold();

    if (!thread)
        return;

    struct taut_frame *frame = find(thread, kind, base);

    if (frame)
        taut_scope_cut(thread, frame, is_no_parameter);
    else
        taut_process_note("a region was ended when none was open on that thread");
    taut_thread_release(thread);
}

void taut_mark_end_innermost(void)
{
    taut_mark_pop(TAUT_MARK_REGION, 0);
}

/* A new value of a key ends the stretch of the old one; another key's splits it further. */
static void split(struct taut_thread *thread, const char *key, size_t length, long value)
{
    uint16_t key_hash = (uint16_t)taut_hash(key, length, 0) | 1;
    char text[TAUT_MARK_TEXT_BYTES];

    for (struct taut_frame *frame = thread->frames_top - 1; !is_no_parameter(frame); frame--)
        if (taut_mark_table[frame->region].base == key_hash)
            taut_scope_cut(thread, frame, is_no_parameter);

    const struct taut_frame *top = taut_scope_top(thread);
    const char *name = taut_name_text(top->region);

    snprintf(text, sizeof text, "%.*s [ <%.*s> = <%ld> ]", (int)strcspn(name, "\t"), name,
             (int)length, key, value);

    taut_handle part = taut_mark_find(TAUT_MARK_PARAMETER, text, strlen(text), key_hash);

    if (part != TAUT_REGION_MORE && thread->frames_top - thread->frames < MAX_OPEN)
        taut_scope_enter(thread, part, top->site, TAUT_NOW);
}

void taut_mark_parameter(const char *key, size_t length, long value)
{
    struct taut_thread *thread = taut_thread_hold();

    if (!thread)
        return;
    if (key && taut_scope_top(thread))
        split(thread, key, length, value);
    else
        taut_process_note("the parameter \"%.*s\" was left out: it needs a name and an open region",
                          (int)length, key ? key : "");
    taut_thread_release(thread);
}
