#include "tools/tree.h"

#include "tests/unit/tau_profiles.h"

#include <string.h>

void write_tau(struct run *run, const char *format, const char *dir, struct export_options options)
{
    g_autoptr(GError) error = NULL;

    tree_remove(dir);
    g_mkdir_with_parents(dir, 0777);

    g_autoptr(GArray) files = export_run(run, (char *[]){(char *)format, NULL}, dir, &options,
                                         &(struct replay){0}, &error);

    assert_no_error(error);
    assert_int_equal(files->len, 1);
}

static void spell_sheet(GString *text, const struct tau_set *set, const struct tau_sheet *sheet)
{
    g_string_append_printf(text, "thread %u.%u.%u\n", sheet->id.node, sheet->id.context,
                           sheet->id.thread);
    for (guint i = 0; i < sheet->metadata->len; i++)
        g_string_append_printf(text, "%s=%s\n",
                               g_array_index(sheet->metadata, struct attribute, i).key,
                               g_array_index(sheet->metadata, struct attribute, i).value);
    for (guint i = 0; i < sheet->timers->len * sheet->metric_count; i++) {
        guint index = i % sheet->timers->len;
        guint metric = (set->main_metric + i / sheet->timers->len) % sheet->metric_count;
        const struct tau_timer *timer = tau_sheet_timer(sheet, index);

        g_string_append_printf(text, "%s '%s' %.16g %.16g %.16g %.16g %s\n",
                               (const char *)set->metrics->pdata[metric], timer->name, timer->calls,
                               timer->subcalls, tau_sheet_amount(sheet, index, metric)->exclusive,
                               tau_sheet_amount(sheet, index, metric)->inclusive, timer->groups);
    }
    for (guint i = 0; i < sheet->events->len; i++) {
        const struct tau_event *event = &g_array_index(sheet->events, struct tau_event, i);

        g_string_append_printf(text, "event '%s' %.16g %.16g %.16g %.16g %.16g\n", event->name,
                               event->count, event->most, event->least, event->mean,
                               event->squares);
    }
}

char *spell_profiles(const char *dir)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TauSet) set = tau_set_find(dir, NULL, &error);
    GString *text = g_string_new(NULL);

    assert_no_error(error);
    assert_non_null(set);

    g_autoptr(TauSheet) sheet = tau_sheet_new(set->metrics->len);

    for (guint i = 0; i < set->members->len; i++) {
        tau_set_load(set, &g_array_index(set->members, struct tau_member, i), sheet, &error);
        assert_no_error(error);
        spell_sheet(text, set, sheet);
    }
    assert_int_equal(set->notes->len, 0);
    return g_string_free(text, FALSE);
}

bool has_note(const struct run *run, const char *part)
{
    for (guint i = 0; i < run->notes->len; i++)
        if (strstr(run->notes->pdata[i], part))
            return true;
    return false;
}
