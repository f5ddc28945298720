/* The checks `sampling` and `counters`, which ask the runtime itself. */
#include "tools/doctor/trial.h"
#include "tools/read/rows.h"

#define ALLOW_PERF                                                                                 \
    "Set kernel.perf_event_paranoid to 2 or less, and let no seccomp filter refuse "               \
    "perf_event_open."

static bool has_run(struct examination *exam, const Trial *trial)
{
    if (!trial->summary)
        say(exam, LEVEL_UNCHECKED, "Mend what `taut doctor run` finds on that machine.",
            "the trial did not run: %s", trial->error->message);
    return trial->summary != NULL;
}

static bool has_samples(const struct run *run)
{
    struct figures figures = figures_new();
    bool found = false;

    for (guint i = 0; i < run->threads->len && !found; i++) {
        figures_read(run, run->threads->pdata[i], &figures);
        found = figures.samples->len > 0;
    }
    figures_clear(&figures);
    return found;
}

void check_sampling(struct examination *exam)
{
    g_auto(Trial) trial = trial_run(
        exam, "sampling=true,sample_period=1ms,sample_timer=false,sample_stacks=true,formats=none",
        TRIAL_COMPUTE);

    if (!has_run(exam, &trial))
        return;

    g_autofree char *cause = trial_remarks(trial.summary, "no samples", "there are no samples");
    g_autofree char *stacks = trial_remarks(trial.summary, "no call stacks", "");

    if (!has_samples(trial.summary->run))
        say(exam, LEVEL_WARNING, ALLOW_PERF " Or put `sample_timer: true` in site.yaml's defaults.",
            "hot functions will not be found: %s", cause);
    else if (*stacks)
        say(exam, LEVEL_WARNING, "Install libunwind; if its headers were missing, rebuild Taut.",
            "%s", stacks);
    else
        say_ok(exam, "perf events give samples, with call stacks");
}

static bool has_counter(const struct run *run, const char *name)
{
    for (guint32 i = 0; i < run->counters->len; i++)
        if (g_str_equal(run_counter(run, i)->name, name))
            return true;
    return false;
}

void check_counters(struct examination *exam)
{
    g_auto(Trial) trial = trial_run(
        exam, "counters=page-faults+cycles+instructions+ENERGY,counter_domains=user,formats=none",
        NULL);

    if (!has_run(exam, &trial))
        return;

    const struct run *run = trial.summary->run;
    g_autofree char *lack = trial_remarks(trial.summary, "not available", "");

    if (!has_counter(run, "page-faults")) {
        say(exam, LEVEL_WARNING, ALLOW_PERF, "no perf event can be counted: %s", lack);
        return;
    }
    say_ok(exam, "software%s events can be counted",
           has_counter(run, "cycles") ? " and hardware" : "");
    if (*lack)
        say(exam, LEVEL_WARNING,
            "Only the template `counters` needs them. A virtual machine must be given a PMU; "
            "energy needs a source that users may read (see counters.md in the manual).",
            "%s", lack);
}
