#include "tools/analyse/sketch.h"

enum {
    ALL_BINS = 384 * 1000,
    MOST_BINS = 30 * 1000, /* of a line */
    SLICES = 8,            /* a long trace has a stretch at the start of each */
    CANDIDATES = 12,       /* for a bin's longest regions; a thirteenth replaces the shortest */
    NEIGHBOURS = 4,
    FEWEST_RANKS = 8, /* that are drawn, however many threads they have */
};

/* Where a line's drawing has come to. */
struct pen {
    struct sketch_line *line;
    guint32 place, region;
    gint64 time, bin_end;
    GArray *around; /* guint32, by depth: the region that a scope was entered from */
    guint32 scope;
    guint count;
    guint32 regions[CANDIDATES];
    gint64 times[CANDIDATES];
};

struct sketching {
    struct sink sink;
    struct sketch *sketch;
    struct pen *pens, **pen_of; /* the latter by line; NULL if it was not chosen */
    gint64 end;

    gint64 allowance, ration; /* of calls and messages: what is left, and a slice's */
    gint64 next_slice, slice_width, closed_at;
};

static bool is_drawn(const struct thread *line)
{
    return line->event_count > 0;
}

/* The lines of a rank that has any to draw. */
struct candidate {
    guint rank, first, count;
    bool is_chosen;
};

static GArray *list_candidates(const struct run *run, struct sketch *sketch)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    struct candidate *last = NULL;

    for (guint i = 0; i < run->lines->len; i++) {
        const struct thread *line = run->lines->pdata[i];

        if (!is_drawn(line))
            continue;
        if (!last || last->rank != line->process->rank) {
            g_array_append_vals(all, &(struct candidate){line->process->rank, i, 0, false}, 1);
            last = &g_array_index(all, struct candidate, all->len - 1);
        }
        last->count++;
        sketch->traced_lines++;
    }
    sketch->traced_ranks = all->len;
    return all;
}

static void choose(struct candidate *candidate, guint *room)
{
    if (!candidate->is_chosen && candidate->count <= *room) {
        candidate->is_chosen = true;
        *room -= candidate->count;
    }
}

static void choose_ranks(GArray *candidates, const GArray *wanted)
{
    struct candidate *all = (struct candidate *)candidates->data;
    guint room = SKETCH_LINES, lines = 0, count = candidates->len;

    for (guint i = 0; i < count; i++)
        lines += all[i].count;
    for (guint i = 0; i < count && lines > SKETCH_LINES; i++)
        all[i].count = MIN(all[i].count, SKETCH_LINES / MIN(count, FEWEST_RANKS));
    for (guint k = 0; k < wanted->len; k++)
        for (guint i = 0; i < count; i++)
            if (all[i].rank == g_array_index(wanted, guint, k))
                choose(&all[i], &room);

    guint groups = count ? (guint)((guint64)room * count / MAX(lines, 1)) / NEIGHBOURS : 0;

    for (guint group = 0; group < groups; group++)
        for (guint k = 0, at = (guint)((guint64)group * count / groups); k < NEIGHBOURS; k++)
            choose(&all[MIN(at + k, count - 1)], &room);
    for (guint i = 0; i < count; i++)
        choose(&all[i], &room);
}

/* Returns the number of their events. */
static guint64 choose_lines(const struct run *run, const GArray *wanted, struct sketch *sketch)
{
    g_autoptr(GArray) candidates = list_candidates(run, sketch);
    guint64 events = 0;

    choose_ranks(candidates, wanted);
    for (guint i = 0; i < candidates->len; i++) {
        const struct candidate *rank = &g_array_index(candidates, struct candidate, i);

        for (guint at = rank->first, left = rank->is_chosen ? rank->count : 0; left; at++) {
            struct sketch_line line = {.thread = run->lines->pdata[at]};

            if (!is_drawn(line.thread))
                continue;
            line.bins = g_array_new(FALSE, FALSE, sizeof(struct sketch_bins));
            line.calls = g_array_new(FALSE, FALSE, sizeof(struct sketch_call));
            g_array_append_val(sketch->lines, line);
            events += line.thread->event_count;
            left--;
        }
    }
    return events;
}

static inline void credit(struct pen *pen, gint64 until)
{
    guint at = 0;

    while (at < pen->count && pen->regions[at] != pen->region)
        at++;
    if (G_UNLIKELY(at == CANDIDATES)) {
        /* The newcomer takes over the time of the shortest, so that the bin stays full. */
        for (guint i = at = 0; i < CANDIDATES; i++)
            at = pen->times[i] < pen->times[at] ? i : at;
    } else if (at == pen->count) {
        pen->times[pen->count++] = 0;
    }
    pen->regions[at] = pen->region;
    pen->times[at] += until - pen->time;
    pen->time = until;
}

static void end_bins(const struct sketching *sketching, struct pen *pen, guint count)
{
    GArray *all = pen->line->bins;
    struct sketch_bins *last =
        all->len ? &g_array_index(all, struct sketch_bins, all->len - 1) : NULL;
    guint32 regions[2] = {0};
    gint64 longest[2] = {0}, totals[2] = {0};

    for (guint i = 0; i < pen->count; i++) {
        bool holds_up = sketching->sketch->pulse->activity_of[pen->regions[i]];

        totals[holds_up] += pen->times[i];
        if (pen->times[i] > longest[holds_up]) {
            longest[holds_up] = pen->times[i];
            regions[holds_up] = pen->regions[i];
        }
    }

    double share = (double)totals[1] / (double)MAX(totals[0] + totals[1], 1);
    struct sketch_bins bins = {regions[0], regions[1], (guint16)count,
                               (guint8)(share * SKETCH_FULL_SHARE + 0.5)};

    if (last && last->work == bins.work && last->holdup == bins.holdup && last->share == bins.share)
        last->count += bins.count;
    else
        g_array_append_val(all, bins);
    pen->count = 0;
}

static void cross_bins(const struct sketching *sketching, struct pen *pen, gint64 until)
{
    gint64 width = sketching->sketch->bin_width, whole = (until - pen->bin_end) / width;

    credit(pen, pen->bin_end);
    end_bins(sketching, pen, 1);
    if (whole) {
        credit(pen, pen->bin_end + whole * width);
        end_bins(sketching, pen, (guint)whole);
    }
    pen->bin_end = pen->time + width;
}

/* From `time` on, the line is in `region`. */
static inline void draw(const struct sketching *sketching, struct pen *pen, gint64 time,
                        guint32 region)
{
    time = MIN(time, sketching->end);
    if (G_UNLIKELY(time >= pen->bin_end))
        cross_bins(sketching, pen, time);
    if (time > pen->time)
        credit(pen, time);
    pen->region = region;
}

static void enter(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *sent, guint count)
{
    struct sketching *sketching = (struct sketching *)sink;
    struct pen *pen = sketching->pen_of[thread->index];

    for (guint i = 0; i < count; i++)
        pulse_add_sent(sketching->sketch->pulse, call->start, sent[i]->bytes);
    if (call->type == CALL_OPENS)
        pulse_open_scope(sketching->sketch->pulse, thread, call);
    if (!pen)
        return;
    if (call->type == CALL_OPENS) {
        if (call->depth >= pen->around->len)
            g_array_set_size(pen->around, call->depth + 1u);
        g_array_index(pen->around, guint32, call->depth) = pen->scope;
        pen->scope = call->region;
    }
    draw(sketching, pen, call->start, call->region);
}

static void begin_slice(struct sketching *sketching, gint64 time)
{
    gint64 start = time - time % sketching->slice_width;

    if (sketching->allowance <= 0)
        g_array_append_vals(sketching->sketch->stretches, &(struct stretch){start, sketching->end},
                            1);
    sketching->allowance =
        MAX(sketching->allowance, 0) +
        sketching->ration * ((start - sketching->next_slice) / sketching->slice_width + 1);
    sketching->next_slice = start + sketching->slice_width;
}

static void keep(struct sketching *sketching, const struct pen *pen, const struct call *call,
                 struct message *const *received, guint count)
{
    struct sketch *sketch = sketching->sketch;
    struct sketch_call kept = {call->start, call->end,  call->bytes, call->region,
                               call->site,  call->peer, call->depth, call->form};
    gint64 before = sketching->allowance--;

    g_array_append_val(pen->line->calls, kept);
    for (guint i = 0; i < count && sketching->allowance > 0; i++) {
        const struct pen *sender = sketching->pen_of[received[i]->sender_line];

        if (sender) {
            struct sketch_message message = {sender->place, pen->place, received[i]->sent_at,
                                             call->end, received[i]->bytes};

            g_array_append_val(sketch->messages, message);
            sketching->allowance--;
        }
    }
    if (before > 0 && sketching->allowance <= 0) {
        sketch->is_whole = false;
        sketching->closed_at = call->end;
        g_array_index(sketch->stretches, struct stretch, sketch->stretches->len - 1).end =
            call->end;
    }
}

static void leave(struct sink *sink, const struct thread *thread, const struct call *call,
                  struct message *const *received, guint count)
{
    struct sketching *sketching = (struct sketching *)sink;
    struct pen *pen = sketching->pen_of[thread->index];

    pulse_add_call(sketching->sketch->pulse, thread, call);
    if (!pen)
        return;
    if (call->type == CALL_CLOSES && call->depth < pen->around->len)
        pen->scope = g_array_index(pen->around, guint32, call->depth);
    draw(sketching, pen, call->end, pen->scope);
    if (G_UNLIKELY(call->end >= sketching->next_slice && call->end < sketching->end))
        begin_slice(sketching, call->end);
    /* The calls that were in progress when a stretch ended belong to it. */
    if (sketching->allowance > 0 ||
        (call->start < sketching->closed_at && sketching->allowance > -SKETCH_RECORDS / SLICES))
        keep(sketching, pen, call, received, count);
}

static void value(struct sink *sink, const struct thread *thread, const struct call *call)
{
    pulse_add_value(((struct sketching *)sink)->sketch->pulse, thread, call);
}

/* The stretches end at a moment that holds for all the lines that are drawn. */
static bool allows_early(const struct sink *sink, const struct thread *thread,
                         G_GNUC_UNUSED const struct call *call)
{
    return !((const struct sketching *)sink)->pen_of[thread->index];
}

struct sketching *sketch_begin(const struct run *run, const GArray *wanted, struct replay *replay)
{
    struct sketching *sketching = g_new(struct sketching, 1);
    struct sketch *sketch = g_new(struct sketch, 1);

    *sketch = (struct sketch){
        .lines = g_array_new(FALSE, FALSE, sizeof(struct sketch_line)),
        .messages = g_array_new(FALSE, FALSE, sizeof(struct sketch_message)),
        .stretches = g_array_new(FALSE, FALSE, sizeof(struct stretch)),
        .is_whole = true,
        .pulse = pulse_new(run),
    };

    /* A call may bring a message, which takes room too. */
    bool is_short = choose_lines(run, wanted, sketch) <= SKETCH_RECORDS / 2;
    gint64 bins = MIN(ALL_BINS / MAX(sketch->lines->len, 1), MOST_BINS);

    sketch->bin_width = CLAMP(run->elapsed, 0, G_MAXINT64 / 4) / bins + 1;
    *sketching = (struct sketching){
        .sink = {enter, leave, value, allows_early, SINK_WITHOUT_NOTES},
        .sketch = sketch,
        .pens = g_new0(struct pen, sketch->lines->len),
        .pen_of = g_new0(struct pen *, run->lines->len),
        .end = sketch->bin_width * bins,
        .ration = SKETCH_RECORDS / (is_short ? 1 : SLICES),
        .slice_width = sketch->bin_width * bins / (is_short ? 1 : SLICES) + 1,
    };
    begin_slice(sketching, 0);
    for (guint i = 0; i < sketch->lines->len; i++) {
        struct sketch_line *line = &g_array_index(sketch->lines, struct sketch_line, i);

        sketching->pens[i] = (struct pen){line, i, .bin_end = sketch->bin_width,
                                          .around = g_array_new(FALSE, TRUE, sizeof(guint32))};
        sketching->pen_of[line->thread->index] = &sketching->pens[i];
    }
    replay->sinks[replay->sink_count++] = &sketching->sink;
    return sketching;
}

struct sketch *sketch_end(struct sketching *sketching)
{
    struct sketch *sketch = sketching->sketch;

    for (guint i = 0; i < sketch->lines->len; i++) {
        draw(sketching, &sketching->pens[i], sketching->end, REGION_APPLICATION);
        g_array_unref(sketching->pens[i].around);
    }
    pulse_finish(sketch->pulse);
    g_free(sketching->pens);
    g_free(sketching->pen_of);
    g_free(sketching);
    return sketch;
}

void sketch_free(struct sketch *sketch)
{
    for (guint i = 0; i < sketch->lines->len; i++) {
        g_array_unref(g_array_index(sketch->lines, struct sketch_line, i).bins);
        g_array_unref(g_array_index(sketch->lines, struct sketch_line, i).calls);
    }
    g_array_unref(sketch->lines);
    g_array_unref(sketch->messages);
    g_array_unref(sketch->stretches);
    pulse_free(sketch->pulse);
    g_free(sketch);
}
