/*
 * Taut's and TAU's subroutines, which any Fortran compiler can call without a module. Arguments
 * come by reference, then the lengths of the strings, whose low 32 bits do for every compiler. A
 * handle is a default integer; of TAU's pair, the first.
 */
#include <string.h>

#include "runtime/include/taut.h"

/* Weak, since a program may have a C function of the same name. */
#define SPELLING(body, suffix, symbol)                                                             \
    extern __typeof__(body) body##suffix __asm__(symbol) __attribute__((weak, alias(#body)))

/* Exports `body` as name, name_, name__ and NAME. */
#define SUBROUTINE(body, lower, upper)                                                             \
    SPELLING(body, _0_##lower, #lower);                                                            \
    SPELLING(body, _1_##lower, #lower "_");                                                        \
    SPELLING(body, _2_##lower, #lower "__");                                                       \
    SPELLING(body, _3_##lower, #upper)

static inline size_t trimmed_length(const char *text, int length)
{
    size_t kept = strnlen(text, length > 0 ? (size_t)length : 0);

    while (kept > 0 && text[kept - 1] == ' ')
        kept--;
    return kept;
}

#define TRIMMED(text, length) (text), trimmed_length(text, length)

static taut_handle handle_of(int kind, const char *name, int length)
{
    TAUT_IF_MEASURING return taut_marks_1->name(kind, TRIMMED(name, length));
    return 0;
}

static taut_handle numbered(int kind, int number, const char *name, int length)
{
    TAUT_IF_MEASURING return taut_marks_1->numbered(handle_of(kind, name, length), number);
    return 0;
}

static void begin(const char *name, int length)
{
    TAUT_IF_MEASURING taut_marks_1->begin(TAUT_MARK_REGION, TRIMMED(name, length));
}
SUBROUTINE(begin, taut_begin, TAUT_BEGIN);
SUBROUTINE(begin, tau_start, TAU_START);
SUBROUTINE(begin, tau_pure_start, TAU_PURE_START);
SUBROUTINE(begin, tau_static_timer_start, TAU_STATIC_TIMER_START);

static void end(const char *name, int length)
{
    TAUT_IF_MEASURING taut_marks_1->end(TAUT_MARK_REGION, TRIMMED(name, length));
}
SUBROUTINE(end, taut_end, TAUT_END);
SUBROUTINE(end, tau_stop, TAU_STOP);
SUBROUTINE(end, tau_pure_stop, TAU_PURE_STOP);
SUBROUTINE(end, tau_static_timer_stop, TAU_STATIC_TIMER_STOP);

static void phase_begin(const char *name, int length)
{
    TAUT_IF_MEASURING taut_marks_1->begin(TAUT_MARK_PHASE, TRIMMED(name, length));
}
SUBROUTINE(phase_begin, taut_phase_begin, TAUT_PHASE_BEGIN);
SUBROUTINE(phase_begin, tau_static_phase_start, TAU_STATIC_PHASE_START);

static void phase_end(const char *name, int length)
{
    TAUT_IF_MEASURING taut_marks_1->end(TAUT_MARK_PHASE, TRIMMED(name, length));
}
SUBROUTINE(phase_end, taut_phase_end, TAUT_PHASE_END);
SUBROUTINE(phase_end, tau_static_phase_stop, TAU_STATIC_PHASE_STOP);

static void dynamic_phase_begin(const char *name, int length)
{
    TAUT_IF_MEASURING taut_enter(taut_marks_1->next(handle_of(TAUT_MARK_PHASE, name, length)));
}
SUBROUTINE(dynamic_phase_begin, taut_dynamic_phase_begin, TAUT_DYNAMIC_PHASE_BEGIN);

static void region(taut_handle *handle, const char *name, int length)
{
    *handle = handle_of(TAUT_MARK_REGION, name, length);
}
SUBROUTINE(region, taut_region, TAUT_REGION);
SUBROUTINE(region, tau_profile_timer_dynamic, TAU_PROFILE_TIMER_DYNAMIC);

static void phase(taut_handle *handle, const char *name, int length)
{
    *handle = handle_of(TAUT_MARK_PHASE, name, length);
}
SUBROUTINE(phase, taut_phase, TAUT_PHASE);
SUBROUTINE(phase, tau_phase_create_dynamic, TAU_PHASE_CREATE_DYNAMIC);

static void counter(taut_handle *handle, const char *name, int length)
{
    *handle = handle_of(TAUT_MARK_COUNTER, name, length);
}
SUBROUTINE(counter, taut_counter, TAUT_COUNTER);
SUBROUTINE(counter, tau_event_set_name, TAU_EVENT_SET_NAME);

static void region_once(taut_handle *handle, const char *name, int length)
{
    if (taut_is_measuring() && !*handle)
        region(handle, name, length);
}
SUBROUTINE(region_once, tau_profile_timer, TAU_PROFILE_TIMER);

static void grouped_region_once(taut_handle *handle, const char *name, const int *group, int length)
{
    (void)group;
    region_once(handle, name, length);
}
SUBROUTINE(grouped_region_once, tau_profile_timer_group, TAU_PROFILE_TIMER_GROUP);

static void phase_once(taut_handle *handle, const char *name, int length)
{
    if (taut_is_measuring() && !*handle)
        phase(handle, name, length);
}
SUBROUTINE(phase_once, tau_phase_create_static, TAU_PHASE_CREATE_STATIC);

static void counter_once(taut_handle *handle, const char *name, int length)
{
    if (taut_is_measuring() && !*handle)
        counter(handle, name, length);
}
SUBROUTINE(counter_once, tau_register_event, TAU_REGISTER_EVENT);
SUBROUTINE(counter_once, tau_register_context_event, TAU_REGISTER_CONTEXT_EVENT);

static void enter(const taut_handle *handle)
{
    taut_enter(*handle);
}
SUBROUTINE(enter, taut_enter, TAUT_ENTER);
SUBROUTINE(enter, tau_profile_start, TAU_PROFILE_START);
SUBROUTINE(enter, tau_phase_start, TAU_PHASE_START);

static void leave(const taut_handle *handle)
{
    taut_leave(*handle);
}
SUBROUTINE(leave, taut_leave, TAUT_LEAVE);
SUBROUTINE(leave, tau_profile_stop, TAU_PROFILE_STOP);
SUBROUTINE(leave, tau_phase_stop, TAU_PHASE_STOP);

static void numbered_region(const int *number, taut_handle *handle, const char *name, int length)
{
    *handle = numbered(TAUT_MARK_REGION, *number, name, length);
}
SUBROUTINE(numbered_region, tau_profile_dynamic_iter, TAU_PROFILE_DYNAMIC_ITER);

static void numbered_region_begin(const int *number, const char *name, int length)
{
    taut_enter(numbered(TAUT_MARK_REGION, *number, name, length));
}
SUBROUTINE(numbered_region_begin, tau_dynamic_timer_start, TAU_DYNAMIC_TIMER_START);

static void numbered_region_end(const int *number, const char *name, int length)
{
    (void)number;
    end(name, length);
}
SUBROUTINE(numbered_region_end, tau_dynamic_timer_stop, TAU_DYNAMIC_TIMER_STOP);

static void numbered_phase(const int *number, taut_handle *handle, const char *name, int length)
{
    *handle = numbered(TAUT_MARK_PHASE, *number, name, length);
}
SUBROUTINE(numbered_phase, tau_phase_dynamic_iter, TAU_PHASE_DYNAMIC_ITER);

static void numbered_phase_begin(const int *number, const char *name, int length)
{
    taut_enter(numbered(TAUT_MARK_PHASE, *number, name, length));
}
SUBROUTINE(numbered_phase_begin, tau_dynamic_phase_start, TAU_DYNAMIC_PHASE_START);

static void numbered_phase_end(const int *number, const char *name, int length)
{
    (void)number;
    phase_end(name, length);
}
SUBROUTINE(numbered_phase_end, tau_dynamic_phase_stop, TAU_DYNAMIC_PHASE_STOP);

static void parameter(const char *key, const int *value, int length)
{
    TAUT_IF_MEASURING taut_marks_1->parameter(TRIMMED(key, length), *value);
}
SUBROUTINE(parameter, taut_parameter, TAUT_PARAMETER);
SUBROUTINE(parameter, tau_profile_param_1l, TAU_PROFILE_PARAM_1L);

static void record(const taut_handle *handle, const double *value)
{
    taut_record(*handle, *value);
}
SUBROUTINE(record, taut_record, TAUT_RECORD);
SUBROUTINE(record, tau_event, TAU_EVENT);
SUBROUTINE(record, tau_context_event, TAU_CONTEXT_EVENT);

static void record_by_name(const char *name, const double *value, int length)
{
    taut_record(handle_of(TAUT_MARK_COUNTER, name, length), *value);
}
SUBROUTINE(record_by_name, taut_value, TAUT_VALUE);
SUBROUTINE(record_by_name, tau_trigger_event, TAU_TRIGGER_EVENT);

static void metadata(const char *key, const char *value, int key_length, int value_length)
{
    TAUT_IF_MEASURING taut_marks_1->metadata(TRIMMED(key, key_length),
                                             TRIMMED(value, value_length));
}
SUBROUTINE(metadata, taut_metadata, TAUT_METADATA);
SUBROUTINE(metadata, tau_metadata, TAU_METADATA);

static void category(const char *name, int length)
{
    TAUT_IF_MEASURING taut_marks_1->category(TRIMMED(name, length));
}
SUBROUTINE(category, taut_set_category, TAUT_SET_CATEGORY);

static void disable(void)
{
    TAUT_IF_MEASURING taut_marks_1->pause(1);
}
SUBROUTINE(disable, tau_disable_instrumentation, TAU_DISABLE_INSTRUMENTATION);

static void enable(void)
{
    TAUT_IF_MEASURING taut_marks_1->pause(0);
}
SUBROUTINE(enable, tau_enable_instrumentation, TAU_ENABLE_INSTRUMENTATION);

/* As in TAU.h. */
static void nothing(void)
{
}
SUBROUTINE(nothing, tau_profile_init, TAU_PROFILE_INIT);
SUBROUTINE(nothing, tau_profile_set_node, TAU_PROFILE_SET_NODE);
SUBROUTINE(nothing, tau_profile_set_context, TAU_PROFILE_SET_CONTEXT);
SUBROUTINE(nothing, tau_profile_exit, TAU_PROFILE_EXIT);
SUBROUTINE(nothing, tau_register_thread, TAU_REGISTER_THREAD);
SUBROUTINE(nothing, tau_enable_group, TAU_ENABLE_GROUP);
SUBROUTINE(nothing, tau_disable_group, TAU_DISABLE_GROUP);
SUBROUTINE(nothing, tau_enable_group_name, TAU_ENABLE_GROUP_NAME);
SUBROUTINE(nothing, tau_disable_group_name, TAU_DISABLE_GROUP_NAME);
SUBROUTINE(nothing, tau_enable_all_groups, TAU_ENABLE_ALL_GROUPS);
SUBROUTINE(nothing, tau_disable_all_groups, TAU_DISABLE_ALL_GROUPS);
SUBROUTINE(nothing, tau_db_dump, TAU_DB_DUMP);
SUBROUTINE(nothing, tau_db_dump_prefix, TAU_DB_DUMP_PREFIX);
SUBROUTINE(nothing, tau_db_purge, TAU_DB_PURGE);
SUBROUTINE(nothing, tau_profile_snapshot, TAU_PROFILE_SNAPSHOT);
SUBROUTINE(nothing, tau_report_statistics, TAU_REPORT_STATISTICS);
SUBROUTINE(nothing, tau_report_thread_statistics, TAU_REPORT_THREAD_STATISTICS);
SUBROUTINE(nothing, tau_track_memory, TAU_TRACK_MEMORY);
SUBROUTINE(nothing, tau_track_memory_here, TAU_TRACK_MEMORY_HERE);
SUBROUTINE(nothing, tau_track_memory_headroom, TAU_TRACK_MEMORY_HEADROOM);
SUBROUTINE(nothing, tau_track_memory_headroom_here, TAU_TRACK_MEMORY_HEADROOM_HERE);
SUBROUTINE(nothing, tau_enable_tracking_memory, TAU_ENABLE_TRACKING_MEMORY);
SUBROUTINE(nothing, tau_disable_tracking_memory, TAU_DISABLE_TRACKING_MEMORY);
SUBROUTINE(nothing, tau_set_interrupt_interval, TAU_SET_INTERRUPT_INTERVAL);
SUBROUTINE(nothing, tau_trace_sendmsg, TAU_TRACE_SENDMSG);
SUBROUTINE(nothing, tau_trace_recvmsg, TAU_TRACE_RECVMSG);
SUBROUTINE(nothing, tau_alloc, TAU_ALLOC);
SUBROUTINE(nothing, tau_dealloc, TAU_DEALLOC);
SUBROUTINE(nothing, tau_online_dump, TAU_ONLINE_DUMP);
SUBROUTINE(nothing, tau_track_mpi_t, TAU_TRACK_MPI_T);
SUBROUTINE(nothing, tau_enable_tracking_load, TAU_ENABLE_TRACKING_LOAD);
SUBROUTINE(nothing, tau_enable_tracking_power, TAU_ENABLE_TRACKING_POWER);
SUBROUTINE(nothing, tau_enable_tracking_mpi_t, TAU_ENABLE_TRACKING_MPI_T);
SUBROUTINE(nothing, tau_disable_tracking_load, TAU_DISABLE_TRACKING_LOAD);
SUBROUTINE(nothing, tau_disable_tracking_power, TAU_DISABLE_TRACKING_POWER);
SUBROUTINE(nothing, tau_disable_tracking_mpi_t, TAU_DISABLE_TRACKING_MPI_T);
