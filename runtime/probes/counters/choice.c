#include "runtime/probes/counters/choice.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/core/names.h"
#include "runtime/core/process.h"
#include "runtime/probes/counters/energy.h"
#include "runtime/probes/counters/papi_thread.h"
#include "runtime/probes/counters/perf.h"

struct counter_choice counter_choice;

struct trial {
    bool has_papi, has_energy;
    const char *papi_failure;
    struct papi_thread papi; /* all are tried together, since some exclude others */

    /* As in "a, b (reason); c", which lacks its reason, `latest`, until another comes. */
    char refused[3072], latest[256];
};

static void refuse(struct trial *trial, const char *name, const char *reason)
{
    size_t length = strlen(trial->refused), room = sizeof trial->refused - length;

    if (length && strncmp(reason, trial->latest, sizeof trial->latest - 1) != 0)
        snprintf(trial->refused + length, room, " (%s); %.*s", trial->latest, COUNTER_NAME_SIZE,
                 name);
    else
        snprintf(trial->refused + length, room, "%s%.*s", length ? ", " : "", COUNTER_NAME_SIZE,
                 name);
    snprintf(trial->latest, sizeof trial->latest, "%s", reason);
}

static const char *try_perf(const struct counter_event *event, unsigned domains)
{
    struct odometer odometer;

    if (event->source == FROM_RING && odometer_open(&odometer, event, domains)) {
        odometer_close(&odometer);
        return NULL;
    }

    int fd = perf_open(event, domains, PERF_ALONE);

    if (fd < 0)
        return perf_reason(errno);
    close(fd);
    return NULL;
}

static unsigned choose_domains(void)
{
    struct counter_event any = counter_event_named("page-faults");
    char asked[128];

    taut_setting_text(taut_process.settings.flat, "counter_domains", asked, sizeof asked);

    unsigned domains = (strstr(asked, "user") ? DOMAIN_USER : 0) |
                       (strstr(asked, "kernel") ? DOMAIN_KERNEL : 0) |
                       (strstr(asked, "supervisor") ? DOMAIN_SUPERVISOR : 0);
    const char *refusal = domains & DOMAIN_KERNEL ? try_perf(&any, DOMAIN_KERNEL) : NULL;

    if (strstr(asked, "interrupt"))
        taut_process_note("the counting domain \"interrupt\" is not available: Linux counts "
                          "interrupts in \"kernel\"");
    if (refusal)
        taut_process_note("the counting domain \"kernel\" is not available: %s", refusal);
    return refusal ? domains & ~(unsigned)DOMAIN_KERNEL : domains;
}

static const char *try_papi(struct trial *trial, const struct counter_event *event)
{
    if (!trial->has_papi)
        trial->papi_failure = papi_load(counter_choice.domains);
    trial->has_papi = true;
    return trial->papi_failure ?: papi_thread_add(&trial->papi, event, 0);
}

static const char *try_event(struct trial *trial, const struct counter_event *event)
{
    if (event->source == FROM_NOWHERE)
        return "no such name; PAPI's native events begin with PAPI_NATIVE_";
    if (counter_choice.count == MAX_COUNTERS)
        return "too many counters";
    if (event->source == FROM_CLOCK)
        return NULL;
    if (!counter_choice.domains && !event->needs_kernel)
        return "none of the counting domains is available";
    return event->source == FROM_PAPI ? try_papi(trial, event)
                                      : try_perf(event, counter_choice.domains);
}

static bool is_chosen(const struct counter_event *event)
{
    for (unsigned i = 0; i < counter_choice.count; i++)
        if (strcmp(counter_choice.events[i].name, event->name) == 0)
            return true;
    return false;
}

static void consider(struct trial *trial, const char *name)
{
    struct counter_event event = counter_event_named(name);
    bool is_energy = event.source == FROM_ENERGY;

    if (is_energy ? trial->has_energy : is_chosen(&event))
        return;
    trial->has_energy |= is_energy;

    const char *refusal = is_energy ? energy_begin() : try_event(trial, &event);

    if (refusal) {
        refuse(trial, event.name, refusal);
    } else if (!is_energy) {
        counter_choice.names[counter_choice.count] =
            taut_name_at(TAUT_GROUP_TOTAL, event.name, strlen(event.name), event.unit, 0);
        counter_choice.events[counter_choice.count++] = event;
    }
}

void counter_choice_make(void)
{
    static char asked[8192];
    static struct trial trial;

    counter_choice.count = 0;
    taut_setting_text(taut_process.settings.flat, "counters", asked, sizeof asked);
    counter_choice.is_asked_for = *asked;
    if (!*asked)
        return;
    trial = (struct trial){0};
    counter_choice.domains = choose_domains();
    for (char *rest = asked, *name; (name = strsep(&rest, "+"));)
        consider(&trial, name);
    papi_thread_close(&trial.papi);
    if (*trial.refused)
        taut_process_note("counters that are not available: %s (%s)", trial.refused, trial.latest);
}
