/* The page's data from the trace. */
#include <math.h>

#include "tools/report/html/data.h"

static json_t *bins_json(struct page_data *data, const GArray *all)
{
    guint start = data->numbers->len;

    for (guint i = 0; i < all->len && !data->summary->sketch->is_whole; i++) {
        const struct sketch_bins *bins = &g_array_index(all, struct sketch_bins, i);

        data_put(data, bins->count);
        data_put(data, data_region(data, bins->work));
        data_put(data, data_region(data, bins->holdup));
        data_put(data, bins->share);
    }
    return data_list_since(data, start);
}

static json_t *calls_json(struct page_data *data, const GArray *calls)
{
    guint start = data->numbers->len;
    gint64 time = 0;

    for (guint i = 0; i < calls->len; i++) {
        const struct sketch_call *call = &g_array_index(calls, struct sketch_call, i);
        gint64 end = MAX(call->end, time);

        data_put(data, end - time);
        data_put(data, end - MAX(call->start, 0));
        data_put(data, data_region(data, call->region) * CALL_FORM_COUNT + call->form);
        data_put(data, call->depth);
        data_put(data, data_site(data, call->site));
        data_put(data, (gint64)call->peer + 1);
        data_put(data, (gint64)call->bytes);
        time = end;
    }
    return data_list_since(data, start);
}

static json_t *lines_json(struct page_data *data)
{
    const GArray *lines = data->summary->sketch->lines;
    json_t *list = json_array();

    for (guint i = 0; i < lines->len; i++) {
        const struct sketch_line *line = &g_array_index(lines, struct sketch_line, i);
        const struct thread *thread = line->thread;
        const char *sort = thread->lane == TAUT_LANE_SAMPLES        ? "samples"
                           : thread->lane != TAUT_LANE_NONE         ? "lane"
                           : thread == thread->process->main_thread ? "main"
                                                                    : "thread";
        json_t *bins = bins_json(data, line->bins), *calls = calls_json(data, line->calls);

        json_array_append_new(
            list,
            json_pack("{si si si so ss sI sI so so}", "rank", (int)thread->process->rank, "process",
                      (int)thread->process->number, "thread",
                      (int)(thread->owner ?: thread)->number, "name", data_name(data, thread->name),
                      "sort", sort, "start", (json_int_t)thread->start, "end",
                      (json_int_t)thread->end, "bins", bins, "calls", calls));
    }
    return list;
}

static json_t *messages_json(struct page_data *data)
{
    const GArray *messages = data->summary->sketch->messages;
    guint start = data->numbers->len;

    for (guint i = 0; i < messages->len; i++) {
        const struct sketch_message *message = &g_array_index(messages, struct sketch_message, i);

        data_put(data, message->sender);
        data_put(data, message->receiver);
        data_put(data, message->sent_at);
        data_put(data, MAX(message->received_at, 0) - MAX(message->sent_at, 0));
    }
    return data_list_since(data, start);
}

static json_t *path_json(struct page_data *data)
{
    const struct summary *summary = data->summary;
    const GArray *steps =
        summary->waits && summary->waits->path ? summary->waits->path->steps : NULL;
    const GArray *lines = summary->sketch->lines;
    guint start = data->numbers->len;

    for (guint i = 0; steps && i < steps->len; i++) {
        const struct path_step *step = &g_array_index(steps, struct path_step, i);
        const struct thread *thread = summary->run->lines->pdata[step->line];
        guint place = 0;

        while (place < lines->len &&
               g_array_index(lines, struct sketch_line, place).thread != thread)
            place++;
        data_put(data, step->start);
        data_put(data, step->end);
        data_put(data, thread->process->rank);
        data_put(data, place);
    }
    return data_list_since(data, start);
}

static json_t *timeline_json(struct page_data *data)
{
    const struct sketch *sketch = data->summary->sketch;
    json_t *stretches = json_array();
    json_t *lines = lines_json(data), *messages = messages_json(data), *path = path_json(data);

    for (guint i = 0; i < sketch->stretches->len; i++) {
        const struct stretch *stretch = &g_array_index(sketch->stretches, struct stretch, i);

        json_array_append_new(
            stretches, json_pack("[II]", (json_int_t)stretch->start, (json_int_t)stretch->end));
    }
    return json_pack("{so so so so sb sI si si}", "lines", lines, "messages", messages, "path",
                     path, "stretches", stretches, "is_whole", sketch->is_whole, "bin_ns",
                     (json_int_t)sketch->bin_width, "traced_ranks", (int)sketch->traced_ranks,
                     "traced_lines", (int)sketch->traced_lines);
}

static json_t *series_json(const double *values)
{
    json_t *list = json_array();

    for (guint i = 0; i < PULSE_BINS; i++)
        json_array_append_new(list, isfinite(values[i]) ? json_real(values[i]) : json_null());
    return list;
}

static json_t *curve_json(const struct page_data *data, const struct curve *curve)
{
    const struct counter *counter = run_counter(data->summary->run, curve->counter);
    double least[PULSE_BINS], mean[PULSE_BINS], most[PULSE_BINS];

    for (guint i = 0; i < PULSE_BINS; i++) {
        least[i] = curve->bins[i].least;
        mean[i] = curve->bins[i].threads ? curve->bins[i].sum / curve->bins[i].threads : NAN;
        most[i] = curve->bins[i].most;
    }
    return json_pack("{so so sb so so so}", "name", data_name(data, counter->name), "unit",
                     data_name(data, counter->unit), "is_rate", counter->is_total, "least",
                     series_json(least), "mean", series_json(mean), "most", series_json(most));
}

static json_t *pulse_json(struct page_data *data)
{
    const struct pulse *pulse = data->summary->sketch->pulse;
    json_t *activities = json_array(), *curves = json_array();

    for (guint i = 0; i < pulse->activity_count; i++)
        json_array_append_new(activities,
                              json_pack("{si so}", "region",
                                        (int)data_region(data, pulse->activities[i].region), "time",
                                        series_json(pulse->activities[i].time)));
    for (guint i = 0; i < pulse->curves->len; i++)
        json_array_append_new(curves, curve_json(data, pulse->curves->pdata[i]));
    return json_pack(
        "{sI so so so sb so so so}", "bin_ns", (json_int_t)pulse->width, "alive",
        series_json(pulse->alive), "activities", activities, "curves", curves, "has_more_curves",
        pulse->has_more_curves, "sent", series_json(pulse->bytes[FLOW_SENT]), "written",
        series_json(pulse->bytes[FLOW_WRITTEN]), "read", series_json(pulse->bytes[FLOW_READ]));
}

void data_add_trace(struct page_data *data)
{
    const struct sketch *sketch = data->summary->sketch;

    json_object_set_new(data->root, "pulse", sketch ? pulse_json(data) : json_null());
    json_object_set_new(data->root, "timeline",
                        sketch && sketch->lines->len ? timeline_json(data) : json_null());
}
