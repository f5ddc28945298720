#include "runtime/core/scope.h"

#include <sys/mman.h>

#include "runtime/record/mapping.h"

enum { FIRST_FRAMES = 256 };

void (*taut_scope_unfinished)(const struct taut_frame *frame);

static size_t frames_size(const struct taut_thread *thread)
{
    return (size_t)(thread->frames_end - thread->frames) * sizeof *thread->frames;
}

bool taut_scopes_grow(struct taut_thread *thread)
{
    TAUT_AS_GUEST;
    size_t count = (size_t)(thread->frames_top - thread->frames);
    size_t room = count ? 2 * count : FIRST_FRAMES;
    struct taut_frame *frames = taut_map_memory(room * sizeof *frames);

    if (!frames) {
        taut_process_note("some regions are not recorded: Taut ran out of memory");
        return false;
    }
    if (count)
        memcpy(frames, thread->frames, count * sizeof *frames);
    taut_scopes_release(thread);
    thread->frames = frames;
    thread->frames_top = frames + count;
    thread->frames_end = frames + room;
    return true;
}

void taut_scopes_release(struct taut_thread *thread)
{
    if (thread->frames)
        munmap(thread->frames, frames_size(thread));
}

void taut_scope_consider_throttling(struct taut_thread *thread, struct taut_counters *counters)
{
    double limit = (double)taut_process.settings.throttle_ns * thread->ticks_per_ns;

    if ((double)counters->scope.ticks < (double)counters->calls * limit)
        counters->scope.since = TAUT_UNTIMED;
}

enum taut_leaving taut_scope_unwind(struct taut_thread *thread, uint32_t region, uint64_t site)
{
    const struct taut_frame *frame = thread->frames_top;

    while (frame > thread->frames && (frame[-1].site != site || frame[-1].region != region))
        frame--;
    if (frame == thread->frames)
        return TAUT_NOT_INSIDE;
    while (thread->frames_top >= frame)
        taut_scope_pop(thread, TAUT_NOW, false);
    return TAUT_LEFT_WITH_OTHERS;
}

static void resume(struct taut_thread *thread, struct taut_frame piece)
{
    if (!piece.entry) {
        *thread->frames_top++ = piece;
        return;
    }
    thread->live->entries[piece.entry - 1].counters.calls--;
    taut_scope_enter(thread, piece.region, piece.site, TAUT_NOW);
    piece.entry = thread->frames_top[-1].entry;
    thread->frames_top[-1] = piece;
}

void taut_scope_cut(struct taut_thread *thread, struct taut_frame *frame,
                    bool (*go_on)(const struct taut_frame *frame))
{
    const struct taut_frame *end = thread->frames_top;

    while (thread->frames_top > frame)
        taut_scope_pop(thread, TAUT_NOW, false);
    /* Each moves down the stack, so none is overwritten before its turn. */
    while (++frame < end)
        if (go_on(frame))
            resume(thread, *frame);
}

void taut_scopes_leave_all(struct taut_thread *thread)
{
    while (taut_scope_top(thread)) {
        if (taut_scope_unfinished)
            taut_scope_unfinished(taut_scope_top(thread));
        taut_scope_pop(thread, TAUT_NOW, false);
    }
}

void taut_scopes_put_open(struct taut_thread *thread)
{
    struct taut_live *live = thread->live;
    uint32_t path[TAUT_MAX_DEPTH], depth = 0;
    uint8_t *out = taut_tokens_end(live, live->state);

    for (uint32_t scope = live->scope; scope; scope = live->entries[scope - 1].parent)
        path[depth++] = scope;
    while (depth > 0) {
        const struct taut_entry *entry = &live->entries[path[--depth] - 1];

        *out++ = TAUT_TOKEN_INSIDE;
        out = taut_put_varint(taut_put_varint(out, entry->region), entry->site);
    }
    taut_tokens_commit(live, live->state, out);
}
