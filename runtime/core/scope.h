/*
 * Scopes: regions that hold other regions and calls. Each function needs a thread that is held
 * (taut_thread_hold), or a lane. A scope is known by its region and its site together; a site is
 * an address as a return address would be, so one past the start of a function.
 */
#ifndef TAUT_CORE_SCOPE_H
#define TAUT_CORE_SCOPE_H

#include "runtime/core/event.h"

/* For `when`: read the clock, and only if the call is timed. */
#define TAUT_NOW 0

TAUT_EXPORT bool taut_scopes_grow(struct taut_thread *thread);
TAUT_EXPORT void taut_scope_consider_throttling(struct taut_thread *thread,
                                                struct taut_counters *counters);

#define TAUT_SCOPE_SHAPE(region) taut_shape(region, TAUT_KIND_SCOPE, TAUT_NO_PEER, 0)

/* The scope's point, or a free one if it has not been entered from here. */
TAUT_INLINE struct taut_point *taut_scope_point(struct taut_thread *thread, uint32_t region,
                                                uint64_t site)
{
    return taut_point_place(thread, (struct taut_key){site, 0, TAUT_SCOPE_SHAPE(region)});
}

/* `point` is taut_scope_point's; `frame` has no entry yet. */
TAUT_INLINE void taut_scope_enter_at(struct taut_thread *thread, struct taut_point *point,
                                     struct taut_frame frame, uint64_t when)
{
    if (taut_unlikely(thread->frames_top == thread->frames_end) && !taut_scopes_grow(thread))
        return;
    if (taut_unlikely(!point->key.shape))
        point = taut_point_add(thread, frame.site, 0, TAUT_SCOPE_SHAPE(frame.region), TAUT_NO_PEER,
                               NULL);

    uint32_t entry = point->entry;
    struct taut_counters *counters = &thread->live->entries[entry].counters;

    if (counters->scope.since == TAUT_UNTIMED) {
        counters->scope.untimed++;
        *thread->frames_top++ = frame;
        return;
    }

    uint64_t now = when ? when : taut_clock_ticks();

    counters->scope.since = now;
    frame.entry = entry + 1;
    *thread->frames_top++ = frame;
    if (taut_needs_attention(thread))
        taut_attend(thread, 0, now);
    if (thread->tracing) {
        taut_define(thread, point);

        uint32_t state = (uint32_t)thread->live->state;
        uint8_t *out = taut_put_varint(taut_tokens_end(thread->live, state), point->token);

        taut_live_commit(thread->live, taut_put_times(thread, state, out, now, now));
    }
    taut_context_set(thread, entry + 1);
    taut_service_if_due(thread, thread->live->state, now);
}

TAUT_INLINE void taut_scope_enter(struct taut_thread *thread, uint32_t region, uint64_t site,
                                  uint64_t when)
{
    taut_scope_enter_at(thread, taut_scope_point(thread, region, site),
                        (struct taut_frame){.site = site, .region = region}, when);
}

/* Leaves the innermost, of which there must be one. Only a function `may_throttle`. */
TAUT_INLINE void taut_scope_pop(struct taut_thread *thread, uint64_t when, bool may_throttle)
{
    uint32_t scope = (--thread->frames_top)->entry;

    if (!scope)
        return;

    uint64_t now = when ? when : taut_clock_ticks();

    if (taut_needs_attention(thread))
        taut_attend(thread, 0, now);

    struct taut_live *live = thread->live;
    struct taut_entry *entry = &live->entries[scope - 1];
    uint64_t state = (uint32_t)live->state;

    live->undo = entry->counters;
    taut_live_commit(live, (uint64_t)scope << 32 | state);
    entry->counters.calls++;
    entry->counters.scope.ticks += now - entry->counters.scope.since;
    taut_context_set(thread, entry->parent);
    if (thread->tracing) {
        uint8_t *out = taut_tokens_end(live, state);

        *out++ = TAUT_TOKEN_LEAVE;
        state = taut_put_times(thread, (uint32_t)state, out, now, now);
    }
    taut_live_commit(live, state);
    if (may_throttle &&
        taut_unlikely(entry->counters.calls >= taut_process.settings.throttle_calls))
        taut_scope_consider_throttling(thread, &entry->counters);
    taut_service_if_due(thread, state, now);
}

/* The innermost, or NULL. */
TAUT_INLINE const struct taut_frame *taut_scope_top(const struct taut_thread *thread)
{
    return thread->frames_top > thread->frames ? thread->frames_top - 1 : NULL;
}

enum taut_leaving {
    TAUT_LEFT,
    TAUT_LEFT_WITH_OTHERS, /* scopes inside it were still open, as after a jump; they end now too */
    TAUT_NOT_INSIDE,       /* nothing was done */
};

TAUT_EXPORT enum taut_leaving taut_scope_unwind(struct taut_thread *thread, uint32_t region,
                                                uint64_t site);

TAUT_INLINE enum taut_leaving taut_scope_leave(struct taut_thread *thread, uint32_t region,
                                               uint64_t site, bool may_throttle)
{
    const struct taut_frame *top = taut_scope_top(thread);

    if (taut_unlikely(!top || top->site != site || top->region != region))
        return taut_scope_unwind(thread, region, site);
    taut_scope_pop(thread, TAUT_NOW, may_throttle);
    return TAUT_LEFT;
}

/*
 * Leaves the scope of `frame` although others are open inside it. Those that `go_on` are entered
 * again outside it: their time stays exact, and their two pieces count as one call.
 */
TAUT_EXPORT void taut_scope_cut(struct taut_thread *thread, struct taut_frame *frame,
                                bool (*go_on)(const struct taut_frame *frame));

/* If set, it is told of each scope that is open as its thread ends, innermost first. */
extern void (*taut_scope_unfinished)(const struct taut_frame *frame);

/* Labels all that the thread does from now on with a name of the group "category"; 0 is none. */
TAUT_EXPORT void taut_category_set(struct taut_thread *thread, uint32_t category);

/* For the core. */
void taut_category_end(struct taut_thread *thread);
void taut_scopes_leave_all(struct taut_thread *thread);
void taut_scopes_release(struct taut_thread *thread);

/* Into an empty chunk: the scopes that the thread is in, so that the chunk decodes alone. */
void taut_scopes_put_open(struct taut_thread *thread);

#endif
