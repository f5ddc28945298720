#include "tools/export/tau_trace/events.h"

#include <string.h>

#include "tools/read/tau/origin.h"
#include "tools/read/tau/timer_names.h"

/* TAU's tools take groups of 63 bytes and lines of 64 KiB. */
enum { MAX_GROUP_BYTES = 63, MAX_NAME_BYTES = 32000 };

static const gint32 tracer_ids[] = {EDF_ID_INIT, EDF_ID_CLOSE, EDF_ID_WALL_CLOCK, EDF_ID_SEND,
                                    EDF_ID_RECEIVE};

void tau_events_init(struct tau_events *events, const struct run *run)
{
    *events = (struct tau_events){
        .run = run,
        .timers = g_new0(gint32, export_label_count(run)),
        .counters = g_new0(gint32, run->counters->len),
        .edf = edf_new(),
        .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    for (gsize i = 0; i < G_N_ELEMENTS(tracer_ids); i++)
        g_hash_table_add(events->names, g_strdup(edf_tracer_event(tracer_ids[i])->name));
    /* First, so that no other timer takes its name. */
    tau_events_define_timer(events, REGION_APPLICATION);
}

void tau_events_clear(struct tau_events *events)
{
    edf_free(events->edf);
    g_hash_table_unref(events->names);
    g_free(events->timers);
    g_free(events->counters);
}

/* TAU's Java tools end a name at its first quote. Free the result. */
static char *acceptable(const char *text, gsize most)
{
    return g_strdelimit(g_strndup(text, fitting_length(text, strlen(text), most)), "\"", '\'');
}

static gint32 intern(struct tau_events *events, enum edf_type type, const char *group,
                     const char *name)
{
    guint index =
        edf_intern(events->edf, &(struct edf_event){0, type == EDF_TOTAL, type, group, name, ""});

    return edf_at(events->edf, index)->id;
}

/* Merging tells events apart by their names alone, so a name that is taken gets a number. */
static gint32 define(struct tau_events *events, enum edf_type type, const char *group,
                     const char *wanted, const char *blanks)
{
    g_autofree char *text = export_not_as_page(acceptable(*wanted ? wanted : "?", MAX_NAME_BYTES));
    char *name = g_strconcat(text, blanks, NULL);
    bool is_changed = strcmp(text, wanted) != 0;

    for (guint number = events->edf->events->len; g_hash_table_contains(events->names, name);
         number++) {
        g_free(name);
        name = g_strdup_printf("%s #%u%s", text, number, blanks);
        is_changed = true;
    }
    events->changed_names += is_changed;
    g_hash_table_add(events->names, name);
    return intern(events, type, group, name);
}

gint32 tau_events_define_timer(struct tau_events *events, guint label)
{
    const struct region *region = export_label_region(events->run, label);
    g_autofree char *group = acceptable(tau_timer_groups(region), MAX_GROUP_BYTES);
    g_autofree char *plain = tau_timer_name(region);
    const char *blanks = g_str_has_suffix(plain, "  ") ? "  " : " ";
    g_autofree char *name =
        g_strconcat(g_strchomp(plain), export_form_suffixes[label % CALL_FORM_COUNT], NULL);

    group[strcspn(group, "|")] = '\0';
    g_strdelimit(g_strstrip(group), " ", '_');
    return events->timers[label] =
               define(events, EDF_TIMER, *group ? group : "TAU_DEFAULT", name, blanks);
}

gint32 tau_events_counter(struct tau_events *events, guint32 index)
{
    if (G_UNLIKELY(!events->counters[index])) {
        const struct counter *counter = run_counter(events->run, index);
        g_autofree char *name = export_counter_name(counter);

        events->counters[index] = define(events, counter->is_total ? EDF_TOTAL : EDF_VALUE,
                                         EDF_VALUE_GROUP, g_strstrip(name), "");
    }
    return events->counters[index];
}

gint32 tau_events_polls(struct tau_events *events)
{
    if (G_UNLIKELY(!events->polls))
        events->polls = define(events, EDF_VALUE, EDF_VALUE_GROUP, "Polls folded", "");
    return events->polls;
}

static void add_item(struct tau_events *events, GArray *ids, const char *key, const char *value)
{
    g_autofree char *item = g_strconcat(key, EDF_METADATA_MARK, value, NULL);
    g_autofree char *name = export_not_as_page(acceptable(item, MAX_NAME_BYTES));
    gint32 id = intern(events, EDF_VALUE, EDF_VALUE_GROUP, name);

    g_array_append_val(ids, id);
}

GArray *tau_events_metadata(struct tau_events *events, const struct process *process)
{
    g_autofree char *pid = g_strdup_printf("%d", process->pid);
    const char *const usual[][2] = {
        {"Hostname", process->node->name}, {"Executable", process->program}, {"pid", pid}};
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(gint32));

    for (guint i = 0; i < process->metadata->len; i++) {
        const struct attribute *item = &g_array_index(process->metadata, struct attribute, i);

        /* Merging may have numbered the threads anew. */
        if (!events->run->is_imported || strcmp(item->key, ORIGIN_THREADS_KEY) != 0)
            add_item(events, ids, item->key, item->value);
    }
    for (gsize i = 0; !events->run->is_imported && i < G_N_ELEMENTS(usual); i++)
        if (!process_attribute(process, usual[i][0]))
            add_item(events, ids, usual[i][0], usual[i][1]);
    return ids;
}

void tau_events_write(GArray *chosen, struct output *output)
{
    for (gsize i = 0; i < G_N_ELEMENTS(tracer_ids); i++)
        g_array_append_vals(chosen, edf_tracer_event(tracer_ids[i]), 1);
    edf_write(chosen, output);
}
