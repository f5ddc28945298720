#include "runtime/probes/papi/module/papi_calls.h"

#include <locale.h>
#include <papi.h>
#include <pthread.h>
#include <stdio.h>

#include "runtime/probes/counters/domains.h"
#include "runtime/record/export.h"

enum { PROCESSOR_COMPONENT = 0 };

static int papi_domains;

static const char *reason(int result)
{
    return result == PAPI_OK ? NULL : PAPI_strerror(result) ?: "PAPI failed";
}

static unsigned long thread_id(void)
{
    return (unsigned long)pthread_self();
}

static const char *begin(unsigned domains)
{
    uselocale(LC_GLOBAL_LOCALE);

    int version = PAPI_library_init(PAPI_VER_CURRENT);

    if (version != PAPI_VER_CURRENT)
        return version == PAPI_EINVAL || version > 0
                   ? "this PAPI is not the version that Taut was built with"
                   : reason(version);
    papi_domains = (domains & DOMAIN_USER ? PAPI_DOM_USER : 0) |
                   (domains & DOMAIN_KERNEL ? PAPI_DOM_KERNEL : 0) |
                   (domains & DOMAIN_SUPERVISOR ? PAPI_DOM_SUPERVISOR : 0);
    return reason(PAPI_thread_init(thread_id));
}

/* An event is unknown to PAPI also when the component that has it is off. */
static const char *why_unknown(int result)
{
    static __thread char text[PAPI_HUGE_STR_LEN + 64];
    const PAPI_component_info_t *processor = PAPI_get_component_info(PROCESSOR_COMPONENT);

    if (!processor || !processor->disabled)
        return result == PAPI_ENOEVNT || result == PAPI_ECMP ? "PAPI has no such event here"
                                                             : reason(result);
    snprintf(text, sizeof text, "PAPI has no such event, and none of the processor's: %s",
             processor->disabled_reason);
    return text;
}

static int make_set(struct papi_set *set, int component)
{
    *set = (struct papi_set){.handle = PAPI_NULL, .component = component};

    int result = PAPI_create_eventset(&set->handle);

    if (result == PAPI_OK)
        result = PAPI_assign_eventset_component(set->handle, component);
    if (result == PAPI_OK && component == PROCESSOR_COMPONENT)
        result = PAPI_set_opt(PAPI_DOMAIN, &(PAPI_option_t){.domain = {.eventset = set->handle,
                                                                       .domain = papi_domains}});
    if (result != PAPI_OK)
        PAPI_destroy_eventset(&set->handle);
    return result;
}

static const char *add(struct papi_events *events, const char *name, unsigned counter,
                       bool is_first)
{
    /* This copy of the C library has not seen the thread begin, so has no tables for its ctype. */
    uselocale(LC_GLOBAL_LOCALE);

    int code, result = PAPI_event_name_to_code((char *)name, &code);

    if (result != PAPI_OK || (result = PAPI_query_event(code)) != PAPI_OK)
        return why_unknown(result);

    int component = PAPI_get_event_component(code);
    struct papi_set *set = events->sets, *end = set + events->set_count;

    if (component != PROCESSOR_COMPONENT && !is_first)
        return NULL;
    while (set < end && set->component != component)
        set++;
    if (set == events->sets + sizeof events->sets / sizeof *set)
        return "events of too many of PAPI's components were asked for";
    if (set == end && (result = make_set(set, component)) != PAPI_OK)
        return reason(result);
    events->set_count += set == end;
    result = PAPI_add_event(set->handle, code);
    if (result == PAPI_OK)
        set->counters[set->size++] = (uint8_t)counter;
    return reason(result);
}

static const char *start(struct papi_events *events)
{
    const char *failure = NULL;

    for (struct papi_set *set = events->sets; set < events->sets + events->set_count; set++) {
        int result = set->size ? PAPI_start(set->handle) : PAPI_OK;

        if (result != PAPI_OK) {
            failure = reason(result);
            set->size = 0;
        }
    }
    return failure;
}

static void read_all(const struct papi_events *events, uint64_t *totals)
{
    long long values[MAX_COUNTERS];

    for (const struct papi_set *set = events->sets; set < events->sets + events->set_count; set++)
        if (set->size && PAPI_read(set->handle, values) == PAPI_OK)
            for (unsigned i = 0; i < set->size; i++)
                totals[set->counters[i]] = values[i] > 0 ? (uint64_t)values[i] : 0;
}

static void end(struct papi_events *events)
{
    long long values[MAX_COUNTERS];

    for (struct papi_set *set = events->sets; set < events->sets + events->set_count; set++) {
        PAPI_stop(set->handle, values);
        PAPI_cleanup_eventset(set->handle);
        PAPI_destroy_eventset(&set->handle);
    }
    events->set_count = 0;
    PAPI_unregister_thread();
}

TAUT_EXPORT const struct papi_calls taut_papi_calls = {begin, add, start, read_all, end};
