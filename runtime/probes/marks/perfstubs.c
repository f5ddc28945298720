/* The tool that PerfStubs looks for by name. If the program has another, that gets the calls. */
#include <dlfcn.h>
#include <stdio.h>

#include "runtime/probes/marks/marks.h"
#include "runtime/probes/symbols.h"

static _Atomic enum { IDLE, RECORDING, YIELDING } state;

/* A library that pauses its own timers does not mean to pause all measurement. */
static _Atomic bool is_paused;

static void *other_tools(const char *name)
{
    TAUT_AS_GUEST;
    void *found = taut_dlsym(RTLD_NEXT, name);

    if (!found)
        dlerror();
    return found;
}

/* `nothing` is the result when there is no one to ask. */
#define TOOL_FUNCTION(type, nothing, name, parameters, arguments, recording)                       \
    TAUT_EXPORT type ps_tool_##name parameters                                                     \
    {                                                                                              \
        static __typeof__(ps_tool_##name) *_Atomic other;                                          \
                                                                                                   \
        if (state == RECORDING)                                                                    \
            return recording;                                                                      \
        if (state == YIELDING && !other)                                                           \
            other = other_tools("ps_tool_" #name);                                                 \
        return other ? other arguments : nothing; /* NOLINT(bugprone-macro-parentheses) */         \
    }
#define ACTION(name, parameters, arguments, recording)                                             \
    TOOL_FUNCTION(void, (void)0, name, parameters, arguments, is_paused ? (void)0 : (recording))
#define CREATION(name, kind)                                                                       \
    TOOL_FUNCTION(void *, NULL, name, (const char *text), (text),                                  \
                  (void *)(uintptr_t)taut_mark_name(kind, TAUT_TEXT(text)))
#define HANDLE(pointer) ((taut_handle)(uintptr_t)(pointer))

TAUT_EXPORT void ps_tool_initialize(void)
{
    void (*other)(void) = (void (*)(void))other_tools("ps_tool_initialize");

    state = other ? YIELDING : taut_marks_connect() ? RECORDING : IDLE;
    if (other)
        other();
}

TOOL_FUNCTION(void, (void)0, pause_measurement, (void), (), (void)(is_paused = true))
TOOL_FUNCTION(void, (void)0, resume_measurement, (void), (), (void)(is_paused = false))
CREATION(timer_create, TAUT_MARK_REGION)
CREATION(create_counter, TAUT_MARK_COUNTER)
ACTION(timer_start, (void *timer), (timer), taut_mark_enter(HANDLE(timer)))
ACTION(timer_stop, (void *timer), (timer), taut_mark_leave(HANDLE(timer)))
ACTION(start_string, (const char *name), (name), taut_mark_begin(TAUT_MARK_REGION, TAUT_TEXT(name)))
ACTION(stop_string, (const char *name), (name), taut_mark_end(TAUT_MARK_REGION, TAUT_TEXT(name)))
ACTION(stop_current, (void), (), taut_mark_end_innermost())
ACTION(set_parameter, (const char *key, int64_t value), (key, value),
       taut_mark_parameter(TAUT_TEXT(key), value))
ACTION(dynamic_phase_start, (const char *name, int number), (name, number),
       taut_mark_enter(taut_mark_numbered(taut_mark_name(TAUT_MARK_PHASE, TAUT_TEXT(name)),
                                          number)))
ACTION(dynamic_phase_stop, (const char *name, int number), (name, number),
       taut_mark_end(TAUT_MARK_PHASE, TAUT_TEXT(name)))
ACTION(sample_counter, (void *counter, double value), (counter, value),
       taut_mark_record(HANDLE(counter), value))
ACTION(set_metadata, (const char *key, const char *value), (key, value),
       taut_mark_metadata(TAUT_TEXT(key), TAUT_TEXT(value)))

static int (*_Atomic real_puts)(const char *);

/* Early, since a look-up frees the text that dlerror gave, which may be the one to be printed. */
__attribute__((constructor(101))) static void find_puts(void)
{
    real_puts = (int (*)(const char *))other_tools("puts");
}

/* PerfStubs announces any tool on stdout, where the job's output must stay as it was. */
TAUT_EXPORT int puts(const char *s)
{
    static const char announcement[] = "Found ps_tool_initialize(), registering tool";

    if (strcmp(s, announcement) == 0 &&
        taut_is_ours(taut_dlsym(RTLD_DEFAULT, "ps_tool_initialize")) &&
        !other_tools("ps_tool_initialize"))
        return sizeof announcement;
    if (!real_puts)
        find_puts();
    return real_puts(s);
}
