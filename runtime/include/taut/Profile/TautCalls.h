/* The part of TAU.h that needs Taut's library: queries, mappings, tasks and structured metadata. */
#ifndef TAUT_TAU_CALLS_H
#define TAUT_TAU_CALLS_H

typedef struct taut_tau_datum Tau_metadata_value_t;

#ifdef __cplusplus
extern "C" {
#endif

int Tau_dump(void);

/* These are for the macros alone. A `task` that was not created stands for the calling thread. */
int taut_tau_thread(void);
int taut_tau_node(void);
int taut_tau_create_task(void);
void taut_tau_enter(taut_handle timer, int task);
void taut_tau_leave(taut_handle timer, int task);
void taut_tau_record(taut_handle counter, double value, int task);
void taut_tau_map(TauGroup_t key, taut_handle timer);
taut_handle taut_tau_mapped(TauGroup_t key);
taut_handle taut_tau_rename(taut_handle timer, const char *name, const char *type);
void taut_tau_refuse(const char *macro);

const char *taut_tau_name(taut_handle handle);
const char *taut_tau_type_of(taut_handle timer);
void taut_tau_names(int of_timers, const char ***names, int *count);
void taut_tau_counter_names(const char ***names, int *count);
long taut_tau_calls_of(taut_handle timer, int task, int of_children);
double taut_tau_time_of(taut_handle timer, int task, int is_inclusive);
void taut_tau_timer_values(const char **names, int count, double ***exclusive, double ***inclusive,
                           int **calls, int **child_calls);
void taut_tau_event_values(const char **names, int count, int **samples, double **most,
                           double **least, double **mean, double **squares);
void *taut_tau_current(void);
void *taut_tau_parent(const void *open);
const char *taut_tau_open_name(const void *open);

Tau_metadata_value_t *taut_tau_datum(const char *format, ...) __attribute__((format(printf, 1, 2)));
void taut_tau_put(Tau_metadata_value_t *whole, const char *key, int index,
                  const Tau_metadata_value_t *value);
void taut_tau_structured(const char *name, const Tau_metadata_value_t *value);

#ifdef __cplusplus
}
#endif

/* Tasks: lines of their own, on which any thread may start and stop timers. */
#define TAU_PROFILE_GET_NODE() taut_tau_node()
#define TAU_PROFILE_GET_CONTEXT() 0
#define TAU_PROFILE_GET_THREAD() taut_tau_thread()
#define TAU_CREATE_TASK(task) (task) = taut_tau_create_task()
#define TAU_PROFILER_START_TASK(timer, task) taut_tau_enter(TAUT_TAU_HANDLE(timer), task);
#define TAU_PROFILER_STOP_TASK(timer, task) taut_tau_leave(TAUT_TAU_HANDLE(timer), task);
#define TAU_START_TASK(name, task) taut_tau_enter(taut_region(taut_tau_text(name)), task)
#define TAU_STOP_TASK(name, task) taut_tau_leave(taut_region(taut_tau_text(name)), task)
#define TAU_EVENT_THREAD(event, value, task) taut_tau_record(TAUT_TAU_HANDLE(event), value, task);
#define TAU_CONTEXT_EVENT_THREAD TAU_EVENT_THREAD
#define TAU_TRIGGER_CONTEXT_EVENT_THREAD(name, value, task)                                        \
    taut_tau_record(taut_counter(taut_tau_text(name)), value, task)

/* Queries. The one counter is TIME, in microseconds. The caller may free the arrays. */
#define TAU_MAX_COUNTERS 25
#define TAU_GET_FUNC_NAMES(names, count) taut_tau_names(1, &(names), &(count));
#define TAU_GET_EVENT_NAMES(names, count) taut_tau_names(0, &(names), &(count));
#define TAU_GET_COUNTER_NAMES(names, count) taut_tau_counter_names(&(names), &(count));
#define TAU_GET_FUNC_VALS(names, count, exclusive, inclusive, calls, children, counters, size)     \
    taut_tau_timer_values(names, count, &(exclusive), &(inclusive), &(calls), &(children)),        \
        TAU_GET_COUNTER_NAMES(counters, size)
#define TAU_GET_EVENT_VALS(names, count, samples, most, least, mean, squares)                      \
    taut_tau_event_values(names, count, &(samples), &(most), &(least), &(mean), &(squares));

#define TAU_PROFILER_GET_CALLS_TASK(timer, calls, task)                                            \
    *(calls) = taut_tau_calls_of(TAUT_TAU_HANDLE(timer), task, 0);
#define TAU_PROFILER_GET_CHILD_CALLS_TASK(timer, calls, task)                                      \
    *(calls) = taut_tau_calls_of(TAUT_TAU_HANDLE(timer), task, 1);
#define TAU_PROFILER_GET_EXCLUSIVE_VALUES_TASK(timer, values, task)                                \
    *(double *)(values) = taut_tau_time_of(TAUT_TAU_HANDLE(timer), task, 0);
#define TAU_PROFILER_GET_INCLUSIVE_VALUES_TASK(timer, values, task)                                \
    *(double *)(values) = taut_tau_time_of(TAUT_TAU_HANDLE(timer), task, 1);
#define TAU_PROFILER_GET_COUNTER_INFO_TASK(names, count, task)                                     \
    (void)(task), TAU_PROFILER_GET_COUNTER_INFO(names, count)
#define TAU_PROFILER_GET_CALLS(timer, calls) TAU_PROFILER_GET_CALLS_TASK(timer, calls, 0)
#define TAU_PROFILER_GET_CHILD_CALLS(timer, calls)                                                 \
    TAU_PROFILER_GET_CHILD_CALLS_TASK(timer, calls, 0)
#define TAU_PROFILER_GET_EXCLUSIVE_VALUES(timer, values)                                           \
    TAU_PROFILER_GET_EXCLUSIVE_VALUES_TASK(timer, values, 0)
#define TAU_PROFILER_GET_INCLUSIVE_VALUES(timer, values)                                           \
    TAU_PROFILER_GET_INCLUSIVE_VALUES_TASK(timer, values, 0)
#define TAU_PROFILER_GET_COUNTER_INFO(names, count)                                                \
    taut_tau_counter_names((const char ***)(names), count);

#define TAU_QUERY_DECLARE_EVENT(open) void *open;
#define TAU_QUERY_GET_CURRENT_EVENT(open) (open) = taut_tau_current();
#define TAU_QUERY_GET_PARENT_EVENT(open) (open) = taut_tau_parent(open);
#define TAU_QUERY_GET_EVENT_NAME(open, name) (name) = taut_tau_open_name(open);

/* A timer has no group. With a new name or type, it is another timer. */
#define TAU_PROFILE_TIMER_GET_NAME(timer) taut_tau_name(TAUT_TAU_HANDLE(timer))
#define TAU_PROFILE_TIMER_GET_TYPE(timer) taut_tau_type_of(TAUT_TAU_HANDLE(timer))
#define TAU_PROFILE_TIMER_GET_GROUP(timer) TAU_USER
#define TAU_PROFILE_TIMER_GET_GROUP_NAME(timer) "TAU_USER"
#define TAU_PROFILE_TIMER_SET_NAME(timer, name)                                                    \
    (timer) = TAUT_TAU_POINTER(taut_tau_rename(TAUT_TAU_HANDLE(timer), taut_tau_text(name), NULL));
#define TAU_PROFILE_TIMER_SET_TYPE(timer, type)                                                    \
    (timer) = TAUT_TAU_POINTER(taut_tau_rename(TAUT_TAU_HANDLE(timer), NULL, taut_tau_text(type)));

/* The profile holds only what was measured. The summary names the first of these that is used. */
#define TAU_PROFILER_SET_CALLS_TASK(...) taut_tau_refuse("TAU_PROFILER_SET_CALLS_TASK");
#define TAU_PROFILER_SET_CHILD_CALLS_TASK(...) taut_tau_refuse("TAU_PROFILER_SET_CHILD_CALLS_TASK");
#define TAU_PROFILER_SET_EXCLUSIVE_VALUES_TASK(...)                                                \
    taut_tau_refuse("TAU_PROFILER_SET_EXCLUSIVE_VALUES_TASK");
#define TAU_PROFILER_SET_INCLUSIVE_VALUES_TASK(...)                                                \
    taut_tau_refuse("TAU_PROFILER_SET_INCLUSIVE_VALUES_TASK");
#define TAU_SET_USER_CLOCK(...) taut_tau_refuse("TAU_SET_USER_CLOCK");
#define TAU_SET_USER_CLOCK_THREAD TAU_SET_USER_CLOCK

/* Mappings: timers that are found by a key, such as an object's address. */
#define TAU_MAPPING_CREATE(name, type, key, group_name, task)                                      \
    {                                                                                              \
        TAUT_IF_MEASURING taut_tau_map(key, TAUT_TAU_TIMER(name, type));                           \
    }
#define TAU_MAPPING_CREATE1(name, type, key, group, group_name, task)                              \
    TAU_MAPPING_CREATE(name, type, key, group_name, task)
#define TAU_MAPPING_REGISTER(name, key) TAU_MAPPING_CREATE(name, "", key, "", 0)
#define TAU_MAPPING(statement, key)                                                                \
    {                                                                                              \
        TAU_MAPPING_REGISTER(#statement, key)                                                      \
        TAUT_SCOPE(#statement);                                                                    \
        statement;                                                                                 \
    }
#define TAU_MAPPING_TIMER_CREATE(timer, name, type, group, group_name)                             \
    TAU_PROFILE_CREATE_TIMER(timer, name, type, group)
#define TAU_MAPPING_OBJECT(timer) void *timer;
#define TAU_MAPPING_LINK(timer, key) (timer) = TAUT_TAU_POINTER(taut_tau_mapped(key));
#define TAU_MAPPING_PROFILE(timer) TAUT_SCOPE_OF(TAUT_TAU_HANDLE(timer));
#define TAU_MAPPING_PROFILE_TIMER(timer, linked, task) void *timer = (linked);
#define TAU_MAPPING_PROFILE_START(timer, task) TAU_PROFILE_START(timer)
#define TAU_MAPPING_PROFILE_STOP(task) TAU_GLOBAL_TIMER_STOP()
#define TAU_MAPPING_PROFILE_STOP_TIMER TAU_PROFILER_STOP_TASK
#define TAU_MAPPING_PROFILE_SET_NAME TAU_PROFILE_TIMER_SET_NAME
#define TAU_MAPPING_PROFILE_SET_TYPE TAU_PROFILE_TIMER_SET_TYPE
#define TAU_MAPPING_PROFILE_SET_GROUP TAU_PROFILE_TIMER_SET_GROUP
#define TAU_MAPPING_PROFILE_SET_GROUP_NAME TAU_PROFILE_TIMER_SET_GROUP_NAME
#define TAU_MAPPING_PROFILE_GET_NAME TAU_PROFILE_TIMER_GET_NAME
#define TAU_MAPPING_PROFILE_GET_TYPE TAU_PROFILE_TIMER_GET_TYPE
#define TAU_MAPPING_PROFILE_GET_GROUP TAU_PROFILE_TIMER_GET_GROUP
#define TAU_MAPPING_PROFILE_GET_GROUP_NAME TAU_PROFILE_TIMER_GET_GROUP_NAME
#define TAU_MAPPING_PROFILE_SET_NODE(node, task) TAU_PROFILE_SET_NODE(node)
#define TAU_MAPPING_PROFILE_EXIT(message, task) TAUT_TAU_NOTHING
#define TAU_MAPPING_DB_DUMP(task) TAUT_TAU_NOTHING
#define TAU_MAPPING_DB_PURGE(task) TAUT_TAU_NOTHING

/* Structured metadata. Each of the first eight declares a value. */
#define TAUT_TAU_DATUM(name, ...) Tau_metadata_value_t *name = taut_tau_datum(__VA_ARGS__);
#define TAU_METADATA_STRING(name, text) TAUT_TAU_DATUM(name, "%s", taut_tau_text(text))
#define TAU_METADATA_INTEGER(name, number) TAUT_TAU_DATUM(name, "%ld", (long)(number))
#define TAU_METADATA_DOUBLE(name, number) TAUT_TAU_DATUM(name, "%.15g", (double)(number))
#define TAU_METADATA_TRUE(name) TAUT_TAU_DATUM(name, "true")
#define TAU_METADATA_FALSE(name) TAUT_TAU_DATUM(name, "false")
#define TAU_METADATA_NULL(name) TAUT_TAU_DATUM(name, "null")
#define TAU_METADATA_ARRAY(name, length) TAUT_TAU_DATUM(name, "[]")
#define TAU_METADATA_OBJECT(name, key, value)                                                      \
    TAUT_TAU_DATUM(name, "{}") TAU_METADATA_OBJECT_PUT(name, key, value)
#define TAU_METADATA_OBJECT_PUT(object, key, value)                                                \
    taut_tau_put(object, taut_tau_text(key), 0, value);
#define TAU_METADATA_ARRAY_PUT(array, index, value) taut_tau_put(array, NULL, index, value);
#define TAU_STRUCTURED_METADATA(name, value) taut_tau_structured(taut_tau_text(name), value);
#define TAU_METADATA_ITERATION(name, iteration, value)                                             \
    {                                                                                              \
        char taut_key[1024];                                                                       \
        snprintf(taut_key, sizeof taut_key, "%s_|_%d", taut_tau_text(name), iteration);            \
        TAU_METADATA(taut_key, value)                                                              \
    }

#endif
