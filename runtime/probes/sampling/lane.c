#include "runtime/probes/sampling/lane.h"

#include "runtime/core/leaf.h"
#include "runtime/core/modules.h"
#include "runtime/core/names.h"
#include "runtime/core/scope.h"

#define GROUP "sample"

static struct taut_frame frame_named(const char *name)
{
    return (struct taut_frame){.region = taut_name(GROUP, name)};
}

static struct taut_frame frame_at(uint64_t return_address)
{
    static _Atomic uint32_t function;
    uint64_t site = taut_modules_alias(return_address - 1);

    if (!function)
        function = taut_name(GROUP, TAUT_NAME_FUNCTION);
    return site ? (struct taut_frame){.site = site + 1, .region = function}
                : frame_named("[unknown code]");
}

static bool is_open(struct sample_lane *lane)
{
    if (!lane->lane && !lane->has_failed) {
        lane->lane = taut_lane_open(TAUT_LANE_SAMPLES, lane->owner, NULL);
        lane->has_failed = !lane->lane;
        lane->latest_ticks = lane->lane ? lane->lane->live->first_ticks : 0;
    }
    if (lane->lane && lane->lane->known_era != taut_process.era) {
        sample_lane_rest(lane);
        taut_service_follow_era(lane->lane);
    }
    return lane->lane && !(lane->lane->known_era & TAUT_ERA_PAUSED);
}

static void leave_frames(struct sample_lane *lane, unsigned kept)
{
    while (lane->lane->frames_top - lane->lane->frames > kept)
        taut_scope_pop(lane->lane, lane->latest_ticks, false);
}

/* Those that the sample before had too stay open. */
static void enter_frames(struct sample_lane *lane, const struct stack_trace *trace, uint64_t start)
{
    struct taut_thread *thread = lane->lane;
    unsigned count = trace ? trace->count + !trace->is_whole : 0;

    for (unsigned depth = 0; depth < count; depth++) {
        unsigned index = count - 1 - depth;
        struct taut_frame frame =
            index < trace->count ? frame_at(trace->returns[index]) : frame_named("[stack cut]");

        if (thread->frames_top - thread->frames > depth &&
            thread->frames[depth].site == frame.site &&
            thread->frames[depth].region == frame.region)
            continue;
        leave_frames(lane, depth);
        taut_scope_enter(thread, frame.region, frame.site, start);
    }
    leave_frames(lane, count);
}

static void put(struct sample_lane *lane, const struct sample *sample, struct taut_frame leaf,
                uint64_t count)
{
    struct taut_call call = {lane->lane, .start = sample->start_ticks, .end = sample->end_ticks};
    uint64_t slack = (call.end - call.start) / 8;

    if (call.start > lane->latest_ticks + slack)
        sample_lane_rest(lane);
    else
        call.start = lane->latest_ticks;
    call.end = call.end > call.start ? call.end : call.start;
    enter_frames(lane, sample->trace, call.start);
    call.point = taut_point_get(lane->lane, leaf.site, sample->place,
                                taut_shape(leaf.region, TAUT_KIND_PLAIN, TAUT_NO_PEER, 0));
    taut_call_open(&call);
    lane->lane->live->entries[call.point->entry].counters.calls += count - 1;
    taut_call_close(&call, sample->ns, 0);
    lane->latest_ticks = call.end;
}

void sample_lane_put(struct sample_lane *lane, const struct sample *sample)
{
    if (is_open(lane))
        put(lane, sample, frame_at(sample->pc + 1), 1);
}

void sample_lane_put_unseen(struct sample_lane *lane, const struct sample *all, const char *name,
                            uint64_t count)
{
    if (is_open(lane))
        put(lane, all, frame_named(name), count);
}

void sample_lane_rest(struct sample_lane *lane)
{
    if (lane->lane)
        leave_frames(lane, 0);
}

void sample_lane_close(struct sample_lane *lane)
{
    sample_lane_rest(lane);
    if (lane->lane)
        taut_lane_close(lane->lane);
    lane->lane = NULL;
}
