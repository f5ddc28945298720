/*
 * TAU's common macros, on Taut's marks. Those that end in a semicolon in TAU do so here, since
 * annotated code relies on it. A `group` is not evaluated.
 */
#ifndef TAUT_TAU_H
#define TAUT_TAU_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../taut.h"

typedef unsigned long TauGroup_t;

#define TAU_DEFAULT 0xffffffff
#define TAU_MESSAGE 0x00000001
#define TAU_IO 0x00000010
#define TAU_UTILITY 0x00000200
#define TAU_USER4 0x08000000
#define TAU_USER3 0x10000000
#define TAU_USER2 0x20000000
#define TAU_USER1 0x40000000
#define TAU_USER 0x80000000

/* The groups of the libraries that TAU began with. */
#define TAU_PETE 0x00000002
#define TAU_VIZ 0x00000004
#define TAU_ASSIGN 0x00000008
#define TAU_FIELD 0x00000020
#define TAU_LAYOUT 0x00000040
#define TAU_SPARSE 0x00000080
#define TAU_DOMAINMAP 0x00000100
#define TAU_REGION 0x00000400
#define TAU_PARTICLE 0x00000800
#define TAU_MESHES 0x00001000
#define TAU_SUBFIELD 0x00002000
#define TAU_COMMUNICATION 0x00004000
#define TAU_BLITZ 0x00010000
#define TAU_FFT 0x00100000

#ifdef __cplusplus
extern "C++" {
#include <cxxabi.h>
#include <string>
#include <typeinfo>

TAUT_MARK_INLINE const char *taut_tau_text(const std::string &text)
{
    return text.c_str();
}

TAUT_MARK_INLINE std::string taut_tau_type(const char *mangled)
{
    char *readable = abi::__cxa_demangle(mangled, NULL, NULL, NULL);
    std::string type(readable ? readable : mangled);

    free(readable);
    return type;
}
}
#define TAU_CT(object) taut_tau_type(typeid(object).name())
#define CT(object) TAU_CT(object)
#define TAU_TYPE_STRING(variable, text) static std::string variable(text);
#endif

TAUT_MARK_INLINE const char *taut_tau_text(const char *text)
{
    return text;
}

/* Annotated code keeps TAU's handles in pointers. */
#define TAUT_TAU_POINTER(handle) ((void *)(size_t)(handle))
#define TAUT_TAU_HANDLE(pointer) ((taut_handle)(size_t)(pointer))

#define TAUT_TAU_TYPED(kind, name, type)                                                           \
    (taut_is_measuring() ? taut_marks_1->typed(kind, taut_tau_text(name), taut_tau_text(type)) : 0)
#define TAUT_TAU_NEXT(handle) (taut_is_measuring() ? taut_marks_1->next(handle) : 0)
#define TAUT_TAU_NUMBERED(variable, handle)                                                        \
    static long variable##_visits;                                                                 \
    void *variable = TAUT_TAU_POINTER(                                                             \
        taut_is_measuring() ? taut_marks_1->numbered(handle, ++variable##_visits) : 0);
#define TAUT_TAU_ONCE(variable, handle)                                                            \
    TAUT_IF_MEASURING                                                                              \
    {                                                                                              \
        if (!(variable))                                                                           \
            (variable) = TAUT_TAU_POINTER(handle);                                                 \
    }
#define TAUT_TAU_STATIC(variable, handle)                                                          \
    static void *variable;                                                                         \
    TAUT_TAU_ONCE(variable, handle)
#define TAUT_TAU_TIMER(name, type) TAUT_TAU_TYPED(TAUT_MARK_REGION, name, type)
#define TAUT_TAU_PHASE(name, type) TAUT_TAU_TYPED(TAUT_MARK_PHASE, name, type)

/* Timers. */
#define TAU_START(name) taut_begin(taut_tau_text(name))
#define TAU_STOP(name) taut_end(taut_tau_text(name))
#define TAU_STATIC_TIMER_START TAU_START
#define TAU_STATIC_TIMER_STOP TAU_STOP
#define Tau_start TAU_START
#define Tau_stop TAU_STOP
#define TAU_PROFILE_TIMER(timer, name, type, group)                                                \
    TAUT_TAU_STATIC(timer, TAUT_TAU_TIMER(name, type))
#define TAU_PROFILE_TIMER_DYNAMIC(timer, name, type, group)                                        \
    void *timer = TAUT_TAU_POINTER(TAUT_TAU_TIMER(name, type));
#define TAU_PROFILE_CREATE_DYNAMIC_AUTO(timer, name, type, group)                                  \
    TAUT_TAU_NUMBERED(timer, TAUT_TAU_TIMER(name, type))
#define TAU_PROFILE_DECLARE_TIMER(timer) static void *timer;
#define TAU_PROFILE_CREATE_TIMER(timer, name, type, group)                                         \
    TAUT_TAU_ONCE(timer, TAUT_TAU_TIMER(name, type))
#define TAU_PROFILE_START(timer) taut_enter(TAUT_TAU_HANDLE(timer));
#define TAU_PROFILE_STOP(timer) taut_leave(TAUT_TAU_HANDLE(timer));
#define TAU_PROFILER_CREATE(timer, name, type, group)                                              \
    (timer) = TAUT_TAU_POINTER(TAUT_TAU_TIMER(name, type));
#define TAU_PROFILER_START TAU_PROFILE_START
#define TAU_PROFILER_STOP TAU_PROFILE_STOP
#define TAU_DYNAMIC_TIMER_START(name) taut_enter(TAUT_TAU_NEXT(taut_region(taut_tau_text(name))));
#define TAU_DYNAMIC_TIMER_STOP(name) TAU_STOP(name);
#define TAU_PROFILE_PARAM1L(value, key) taut_parameter(taut_tau_text(key), value)

#define TAU_GLOBAL_TIMER(timer, name, type, group)                                                 \
    TAU_GLOBAL_TIMER_EXTERNAL(timer)                                                               \
    void *TauGlobal##timer(void)                                                                   \
    {                                                                                              \
        TAUT_TAU_STATIC(handle, TAUT_TAU_TIMER(name, type)) return handle;                         \
    }
#define TAU_GLOBAL_TIMER_EXTERNAL(timer)                                                           \
    __attribute__((no_instrument_function)) void *TauGlobal##timer(void);
#define TAU_GLOBAL_TIMER_START(timer) TAU_PROFILE_START(TauGlobal##timer())
#define TAU_GLOBAL_TIMER_STOP()                                                                    \
    {                                                                                              \
        TAUT_IF_MEASURING taut_marks_1->end_innermost();                                           \
    }

/* Phases. */
#define TAU_STATIC_PHASE_START(name) taut_phase_begin(taut_tau_text(name))
#define TAU_STATIC_PHASE_STOP(name) taut_phase_end(taut_tau_text(name))
#define TAU_DYNAMIC_PHASE_START(name) taut_dynamic_phase_begin(taut_tau_text(name));
#define TAU_DYNAMIC_PHASE_STOP(name) TAU_STATIC_PHASE_STOP(name);
#define TAU_PHASE_CREATE_STATIC(phase, name, type, group)                                          \
    TAUT_TAU_STATIC(phase##finfo, TAUT_TAU_PHASE(name, type))
#define TAU_PHASE_CREATE_DYNAMIC(phase, name, type, group)                                         \
    void *phase##finfo = TAUT_TAU_POINTER(TAUT_TAU_PHASE(name, type));
#define TAU_PHASE_CREATE_DYNAMIC_AUTO(phase, name, type, group)                                    \
    TAUT_TAU_NUMBERED(phase##finfo, TAUT_TAU_PHASE(name, type))
#define TAU_PHASE_START(phase) taut_enter(TAUT_TAU_HANDLE(phase##finfo))
#define TAU_PHASE_STOP(phase) taut_leave(TAUT_TAU_HANDLE(phase##finfo))

#define TAU_GLOBAL_PHASE(phase, name, type, group)                                                 \
    TAU_GLOBAL_PHASE_EXTERNAL(phase);                                                              \
    void *TauGlobalPhase##phase(void)                                                              \
    {                                                                                              \
        TAUT_TAU_STATIC(handle, TAUT_TAU_PHASE(name, type)) return handle;                         \
    }
#define TAU_GLOBAL_PHASE_EXTERNAL(phase)                                                           \
    __attribute__((no_instrument_function)) void *TauGlobalPhase##phase(void)
#define TAU_GLOBAL_PHASE_START(phase) TAU_PROFILE_START(TauGlobalPhase##phase())
#define TAU_GLOBAL_PHASE_STOP(phase) TAU_PROFILE_STOP(TauGlobalPhase##phase())

/* Until the end of the block. */
#define TAU_PROFILE(name, type, group)                                                             \
    TAU_PROFILE_TIMER(tauFI, name, type, group) TAUT_SCOPE_OF(TAUT_TAU_HANDLE(tauFI));
#define TAU_PHASE(name, type, group)                                                               \
    TAUT_TAU_STATIC(tauFInfo, TAUT_TAU_PHASE(name, type)) TAUT_SCOPE_OF(TAUT_TAU_HANDLE(tauFInfo));
#define TAU_DYNAMIC_PROFILE(name, type, group)                                                     \
    TAUT_TAU_NUMBERED(tauFInfo, TAUT_TAU_TIMER(name, type))                                        \
    TAUT_SCOPE_OF(TAUT_TAU_HANDLE(tauFInfo));
#define TAU_DYNAMIC_PHASE(name, type, group)                                                       \
    TAUT_TAU_NUMBERED(tauFInfo, TAUT_TAU_PHASE(name, type))                                        \
    TAUT_SCOPE_OF(TAUT_TAU_HANDLE(tauFInfo));

/* User events are counters; a context event is not split by call path. */
#define TAU_REGISTER_EVENT(event, name) TAUT_TAU_STATIC(event, taut_counter(taut_tau_text(name)))
#define TAU_EVENT(event, value) taut_record(TAUT_TAU_HANDLE(event), value);
#define TAU_EVENT_SET_NAME(event, name)                                                            \
    (event) = TAUT_TAU_POINTER(taut_counter(taut_tau_text(name)));
#define TAU_TRIGGER_EVENT(name, value) taut_value(taut_tau_text(name), value)
#define TAU_REGISTER_CONTEXT_EVENT TAU_REGISTER_EVENT
#define TAU_CONTEXT_EVENT TAU_EVENT
#define TAU_TRIGGER_CONTEXT_EVENT TAU_TRIGGER_EVENT

#define TAU_METADATA(key, value) taut_metadata(taut_tau_text(key), taut_tau_text(value));
#define TAU_CONTEXT_METADATA TAU_METADATA
#define TAU_PHASE_METADATA TAU_METADATA

#define TAUT_TAU_PAUSE(is_paused)                                                                  \
    {                                                                                              \
        TAUT_IF_MEASURING taut_marks_1->pause(is_paused);                                          \
    }
#define TAU_DISABLE_INSTRUMENTATION() TAUT_TAU_PAUSE(1)
#define TAU_ENABLE_INSTRUMENTATION() TAUT_TAU_PAUSE(0)

#define TAU_PROFILE_STMT(statement) statement;

/* Taut sets itself up, keeps its profile current, and takes the rest from the template. */
#define TAUT_TAU_NOTHING ((void)0);
#define TAU_PROFILE_INIT(argc, argv) (void)(argc), (void)(argv);
#define TAU_INIT TAU_PROFILE_INIT
#define TAU_PROFILE_SET_NODE(node) (void)(node);
#define TAU_PROFILE_SET_CONTEXT(context) (void)(context);
#define TAU_PROFILE_SET_THREAD(thread) (void)(thread);
#define TAU_GET_PROFILE_GROUP(name) TAU_USER
#define TAU_PROFILE_EXIT(message) TAUT_TAU_NOTHING
#define TAU_REGISTER_THREAD() TAUT_TAU_NOTHING
#define TAU_REGISTER_FORK(node, what) TAUT_TAU_NOTHING
#define TAU_PROFILE_SET_GROUP_NAME(name) TAUT_TAU_NOTHING
#define TAU_PROFILE_TIMER_SET_GROUP(timer, group) TAUT_TAU_NOTHING
#define TAU_PROFILE_TIMER_SET_GROUP_NAME(timer, name) TAUT_TAU_NOTHING
#define TAU_ENABLE_GROUP(group) TAUT_TAU_NOTHING
#define TAU_ENABLE_GROUP_NAME(name) TAUT_TAU_NOTHING
#define TAU_ENABLE_ALL_GROUPS() TAUT_TAU_NOTHING
#define TAU_ENABLE_CONTEXT_EVENT(event) TAUT_TAU_NOTHING
#define TAU_ENABLE_TRACKING_MEMORY() TAUT_TAU_NOTHING
#define TAU_ENABLE_TRACKING_MEMORY_HEADROOM() TAUT_TAU_NOTHING
#define TAU_DISABLE_GROUP(group) TAUT_TAU_NOTHING
#define TAU_DISABLE_GROUP_NAME(name) TAUT_TAU_NOTHING
#define TAU_DISABLE_ALL_GROUPS() TAUT_TAU_NOTHING
#define TAU_DISABLE_CONTEXT_EVENT(event) TAUT_TAU_NOTHING
#define TAU_DISABLE_TRACKING_MEMORY() TAUT_TAU_NOTHING
#define TAU_DISABLE_TRACKING_MEMORY_HEADROOM() TAUT_TAU_NOTHING
#define TAU_DB_DUMP() TAUT_TAU_NOTHING
#define TAU_DB_DUMP_INCR() TAUT_TAU_NOTHING
#define TAU_DB_DUMP_PREFIX(prefix) TAUT_TAU_NOTHING
#define TAU_DB_MERGED_DUMP() TAUT_TAU_NOTHING
#define TAU_DB_PURGE() TAUT_TAU_NOTHING
#define TAU_PROFILE_SNAPSHOT(name) TAUT_TAU_NOTHING
#define TAU_PROFILE_SNAPSHOT_1L(name, number) TAUT_TAU_NOTHING
#define TAU_REPORT_STATISTICS() TAUT_TAU_NOTHING
#define TAU_REPORT_THREAD_STATISTICS() TAUT_TAU_NOTHING
#define TAU_EVENT_DISABLE_MIN(event) TAUT_TAU_NOTHING
#define TAU_EVENT_DISABLE_MAX(event) TAUT_TAU_NOTHING
#define TAU_EVENT_DISABLE_MEAN(event) TAUT_TAU_NOTHING
#define TAU_EVENT_DISABLE_STDDEV(event) TAUT_TAU_NOTHING
#define TAU_TRACK_MEMORY() TAUT_TAU_NOTHING
#define TAU_TRACK_MEMORY_HERE() TAUT_TAU_NOTHING
#define TAU_TRACK_MEMORY_FOOTPRINT() TAUT_TAU_NOTHING
#define TAU_TRACK_MEMORY_FOOTPRINT_HERE() TAUT_TAU_NOTHING
#define TAU_TRACK_MEMORY_HEADROOM() TAUT_TAU_NOTHING
#define TAU_TRACK_MEMORY_HEADROOM_HERE() TAUT_TAU_NOTHING
#define TAU_TRACK_POWER() TAUT_TAU_NOTHING
#define TAU_TRACK_POWER_HERE() TAUT_TAU_NOTHING
#define TAU_TRACK_LOAD() TAUT_TAU_NOTHING
#define TAU_TRACK_LOAD_HERE() TAUT_TAU_NOTHING
#define TAU_SET_INTERRUPT_INTERVAL(seconds) TAUT_TAU_NOTHING
#define TAU_TRACE_SENDMSG(tag, peer, bytes) TAUT_TAU_NOTHING
#define TAU_TRACE_RECVMSG(tag, peer, bytes) TAUT_TAU_NOTHING
#define TAU_DB_DUMP_PREFIX_TASK(prefix, task) TAUT_TAU_NOTHING
#define TAU_ONLINE_DUMP() TAUT_TAU_NOTHING
#define TAU_DUMP_FUNC_NAMES() TAUT_TAU_NOTHING
#define TAU_PROFILE_CALLSTACK() TAUT_TAU_NOTHING
#define TAU_ENABLE_TRACKING_LOAD() TAUT_TAU_NOTHING
#define TAU_ENABLE_TRACKING_POWER() TAUT_TAU_NOTHING
#define TAU_ENABLE_TRACKING_MPI_T() TAUT_TAU_NOTHING
#define TAU_DISABLE_TRACKING_LOAD() TAUT_TAU_NOTHING
#define TAU_DISABLE_TRACKING_POWER() TAUT_TAU_NOTHING
#define TAU_DISABLE_TRACKING_MPI_T() TAUT_TAU_NOTHING
#define TAU_TRACK_MPI_T() TAUT_TAU_NOTHING
#define TAU_TRACK_MPI_T_HERE() TAUT_TAU_NOTHING
#define TAU_DUMP_FUNC_VALS(names, count) (void)(names), (void)(count);
#define TAU_DUMP_FUNC_VALS_INCR TAU_DUMP_FUNC_VALS

#include "Profile/TautCalls.h"

#endif
