#include "tools/analyse/critical_path.h"

#include "tools/analyse/splits.h"
#include "tools/read/deadline.h"
#include "tools/read/decoder.h"

enum { DRAWN_STEPS = 4000 };

/* A line's trace, read as far as the path has come on it. */
struct follower {
    struct decoder decoder;
    bool has_begun, has_call;
    guint32 scope;
    GArray *scopes;
};

struct walk {
    const struct run *run;
    struct critical_path *path;
    struct follower *followers;
    struct deadline *deadline; /* once it is missed, every trace seems to have ended */
    gint64 *region_times, *function_times;

    /* The next step to draw, and the longest real one in it. */
    struct path_step drawn;
    gint64 longest;
};

static const struct thread *line_at(const struct run *run, guint index)
{
    return run->lines->pdata[index];
}

static const struct thread *last_to_end(const struct run *run)
{
    const struct process *last = NULL;

    for (guint i = 0; i < run->processes->len; i++) {
        const struct process *process = run->processes->pdata[i];

        if (process->main_thread->event_count &&
            (!last || (COMPARE(process->uses_mpi, last->uses_mpi)
                           ?: COMPARE(process->work_end, last->work_end)) > 0))
            last = process;
    }
    return last ? last->main_thread : NULL;
}

static void walk_back(const struct run *run, const struct thread *last, struct pile *handovers,
                      struct pile *steps, struct critical_path *path, struct deadline *deadline)
{
    struct path_step step = {0, last->process->work_end, last->index};

    path->end = step.end;
    for (const struct handover *handover;
         !deadline_stops(deadline) && (handover = pile_pop(handovers));) {
        if (handover->waiter != step.line || handover->time > step.end)
            continue;
        step.start = handover->time;
        *(struct path_step *)pile_push(steps) = step;
        step = (struct path_step){0, handover->time, handover->cause};
    }
    path->start = step.start = MIN(line_at(run, step.line)->process->work_start, step.end);
    *(struct path_step *)pile_push(steps) = step;
}

static struct follower *follower_of(struct walk *walk, const struct thread *line)
{
    struct follower *follower = &walk->followers[line->index];

    if (G_UNLIKELY(!follower->has_begun)) {
        follower->has_begun = true;
        follower->scopes = g_array_new(FALSE, FALSE, sizeof(guint32));
        decoder_init(&follower->decoder, walk->run, line);
        follower->has_call = !deadline_stops(walk->deadline) && decoder_next(&follower->decoder);
    }
    return follower;
}

static inline void pass_call(struct walk *walk, struct follower *follower)
{
    const struct call *call = &follower->decoder.call;

    if (call->type == CALL_OPENS) {
        g_array_set_size(follower->scopes, call->depth);
        g_array_append_val(follower->scopes, follower->scope);
        follower->scope = call->region;
    } else if (call->type == CALL_CLOSES) {
        follower->scope = g_array_index(follower->scopes, guint32, call->depth);
    }
    follower->has_call = !deadline_stops(walk->deadline) && decoder_next(&follower->decoder);
}

/* A sample is taken at the end of the time that it stands for. */
static void add_samples(struct walk *walk, const struct thread *thread, gint64 start, gint64 end)
{
    for (const struct thread *lane = thread->first_lane; lane; lane = lane->next_lane) {
        struct follower *follower =
            lane->lane == TAUT_LANE_SAMPLES ? follower_of(walk, lane) : NULL;
        const struct call *call = follower ? &follower->decoder.call : NULL;

        for (; follower && follower->has_call && call->end <= end; pass_call(walk, follower))
            if (call->type == CALL_LEAF && call->end > start && call->region != REGION_NOT_TRACED)
                walk->function_times[call->region] += call->end - call->start;
    }
}

static inline void add_time(struct walk *walk, const struct thread *thread, guint32 region,
                            gint64 start, gint64 end)
{
    if (end <= start)
        return;
    walk->region_times[region] += end - start;
    if (thread->first_lane && !role_is_no_work(run_region(walk->run, region)->role))
        add_samples(walk, thread, start, end);
}

/* Between the polls of a run, the scope around it was at work. */
static inline void add_call(struct walk *walk, const struct thread *thread,
                            const struct follower *follower, gint64 start, gint64 end)
{
    const struct call *call = &follower->decoder.call;

    if (call->form == CALL_POLLING && end > start) {
        double inside = (double)call->polling_time / (double)(call->end - call->start);
        gint64 polls_start = end - (gint64)(CLAMP(inside, 0, 1) * (double)(end - start));

        add_time(walk, thread, follower->scope, start, polls_start);
        start = polls_start;
    }
    add_time(walk, thread, call->region, start, end);
}

static void follow(struct walk *walk, const struct path_step *step)
{
    const struct thread *thread = line_at(walk->run, step->line);
    struct follower *follower = follower_of(walk, thread);
    const struct call *call = &follower->decoder.call;
    gint64 time = step->start;

    for (; follower->has_call; pass_call(walk, follower)) {
        gint64 begins = call->type == CALL_LEAF ? call->start : call->end;

        if (call->end <= time)
            continue;
        add_time(walk, thread, follower->scope, time, MIN(begins, step->end));
        add_call(walk, thread, follower, MAX(time, begins), MIN(call->end, step->end));
        time = call->end;
        if (time > step->end)
            return;
    }
    add_time(walk, thread, follower->scope, time, step->end);
}

static void follower_clear(struct follower *follower)
{
    decoder_clear(&follower->decoder);
    g_clear_pointer(&follower->scopes, g_array_unref);
    *follower = (struct follower){0};
}

/* Adds up what the processes did until MPI_Init returned, with one trace open at a time. */
static void follow_beginnings(struct walk *walk)
{
    for (guint i = 0; i < walk->run->processes->len; i++) {
        const struct process *process = walk->run->processes->pdata[i];
        const struct thread *thread = process->main_thread;

        if (!thread->event_count || process->work_start <= process->start)
            continue;
        follow(walk, &(struct path_step){process->start, process->work_start, thread->index});
        follower_clear(&walk->followers[thread->index]);
        for (const struct thread *lane = thread->first_lane; lane; lane = lane->next_lane)
            if (lane->lane == TAUT_LANE_SAMPLES)
                follower_clear(&walk->followers[lane->index]);
    }
}

static void finish_drawn(struct walk *walk)
{
    GArray *steps = walk->path->steps;
    struct path_step *last =
        steps->len ? &g_array_index(steps, struct path_step, steps->len - 1) : NULL;

    if (last && last->line == walk->drawn.line)
        last->end = walk->drawn.end;
    else if (walk->drawn.end > walk->drawn.start)
        g_array_append_val(steps, walk->drawn);
    walk->drawn.start = walk->drawn.end;
    walk->longest = 0;
}

static void draw(struct walk *walk, const struct path_step *step)
{
    gint64 least = (walk->path->end - walk->path->start) / DRAWN_STEPS;

    if (step->end - step->start > walk->longest) {
        walk->longest = step->end - step->start;
        walk->drawn.line = step->line;
    }
    walk->drawn.end = step->end;
    if (walk->drawn.end - walk->drawn.start > least)
        finish_drawn(walk);
}

static int by_falling_time(gconstpointer a, gconstpointer b)
{
    return COMPARE(((const struct path_share *)b)->time, ((const struct path_share *)a)->time);
}

/* The path has no part in a rank's time before MPI_Init and after MPI_Finalize. */
static gint64 mean_time_beyond_work(const struct run *run, const struct profile *profile)
{
    const GArray *regions = profile->splits[BY_REGION];
    double time = 0;

    for (guint i = 0; i < profile->rank_times->len; i++) {
        const struct process *process =
            g_array_index(profile->rank_times, struct rank_time, i).process;

        time += (double)(process->work_start - process->start + process->end - process->work_end) /
                profile->ranks;
    }
    for (guint i = 0; i < regions->len; i++)
        if (run_region(run, g_array_index(regions, struct spread, i).region)->role ==
            REGION_MPI_LIFETIME)
            time -= (double)g_array_index(regions, struct spread, i).mean;
    return (gint64)CLAMP(time, 0, (double)run->elapsed);
}

/*
 * A rank's mean time by region, less the `early` times of all ranks. What else lies beyond the work
 * is taken to be outside every region. Free it.
 */
static gint64 *mean_times(const struct run *run, const struct profile *profile, enum split split,
                          const gint64 *early)
{
    const GArray *spreads = profile->splits[split];
    gint64 *means = g_new0(gint64, run->regions->len);
    gint64 unplaced = mean_time_beyond_work(run, profile);

    for (guint i = 0; i < spreads->len; i++) {
        const struct spread *spread = &g_array_index(spreads, struct spread, i);

        means[spread->region] = add_times(means[spread->region], spread->mean);
    }
    for (guint32 region = REGION_NOT_TRACED + 1; region < run->regions->len; region++) {
        gint64 time = MIN(early[region] / MAX(profile->ranks, 1), means[region]);

        means[region] -= time;
        if (run_region(run, region)->role != REGION_MPI_LIFETIME)
            unplaced -= MIN(time, unplaced);
    }
    means[REGION_APPLICATION] -= MIN(unplaced, means[REGION_APPLICATION]);
    return means;
}

/* Frees `times` and `early`. */
static GArray *shares_of(const struct run *run, const struct profile *profile, enum split split,
                         gint64 *times, gint64 *early)
{
    GArray *shares = g_array_new(FALSE, FALSE, sizeof(struct path_share));
    gint64 *means = mean_times(run, profile, split, early);

    for (guint32 region = 0; region < run->regions->len; region++)
        if (times[region])
            g_array_append_val(shares, ((struct path_share){region, times[region], means[region]}));
    g_array_sort(shares, by_falling_time);
    g_free(times);
    g_free(early);
    g_free(means);
    return shares;
}

struct critical_path *critical_path_find(const struct run *run, const struct profile *profile,
                                         struct pile *handovers, gint64 deadline, GError **error)
{
    const struct thread *last = last_to_end(run);
    struct critical_path *path = g_new0(struct critical_path, 1);
    struct pile steps = pile_new(sizeof(struct path_step));
    struct deadline limit = {.time = deadline};
    struct walk walk = {run,
                        path,
                        g_new0(struct follower, run->lines->len),
                        &limit,
                        g_new0(gint64, run->regions->len),
                        g_new0(gint64, run->regions->len),
                        .longest = 0};
    struct walk early = {run,
                         NULL,
                         walk.followers,
                         &limit,
                         g_new0(gint64, run->regions->len),
                         g_new0(gint64, run->regions->len),
                         .longest = 0};

    follow_beginnings(&early);
    path->steps = g_array_new(FALSE, FALSE, sizeof(struct path_step));
    path->by_process = g_new0(gint64, run->processes->len);
    if (last)
        walk_back(run, last, handovers, &steps, path, &limit);
    walk.drawn = (struct path_step){path->start, path->start, 0};
    for (const struct path_step *step; !deadline_stops(&limit) && (step = pile_pop(&steps));) {
        path->by_process[line_at(run, step->line)->process->index] += step->end - step->start;
        follow(&walk, step);
        draw(&walk, step);
    }
    finish_drawn(&walk);
    for (guint i = 0; i < run->lines->len; i++)
        follower_clear(&walk.followers[i]);
    g_free(walk.followers);
    path->regions = shares_of(run, profile, BY_REGION, walk.region_times, early.region_times);
    path->functions =
        shares_of(run, profile, BY_HOT_FUNCTION, walk.function_times, early.function_times);
    if (!pile_clear(&steps, error) || (limit.is_missed && !fail_out_of_time(error)))
        g_clear_pointer(&path, critical_path_free);
    return path;
}

void critical_path_free(struct critical_path *path)
{
    g_array_unref(path->steps);
    g_array_unref(path->regions);
    g_array_unref(path->functions);
    g_free(path->by_process);
    g_free(path);
}
