/* A thread's categories: each stretch is one call in a lane, which is open while it lasts. */
#include "runtime/core/scope.h"

static struct taut_call stretch_of(struct taut_thread *lane, uint32_t category)
{
    return (struct taut_call){
        .thread = lane,
        .point = taut_point_get(lane, 0, 0, taut_shape(category, TAUT_KIND_PLAIN, TAUT_NO_PEER, 0)),
    };
}

void taut_category_end(struct taut_thread *thread)
{
    struct taut_thread *lane = thread->category_lane;

    if (lane && taut_state_open(lane->live->state)) {
        struct taut_call stretch = stretch_of(lane, thread->category);

        stretch.start = lane->live->open_start;
        taut_call_stop(&stretch);
        taut_call_close(&stretch, 0, 0);
    }
}

void taut_category_set(struct taut_thread *thread, uint32_t category)
{
    if (category == thread->category)
        return;
    taut_category_end(thread);
    if (!thread->category_lane)
        thread->category_lane = taut_lane_open(TAUT_LANE_CATEGORIES, thread, NULL);
    thread->category = category;
    taut_context_set(thread, thread->live->scope);
    if (category && thread->category_lane) {
        struct taut_call stretch = stretch_of(thread->category_lane, category);

        taut_call_enter(&stretch);
    }
}
