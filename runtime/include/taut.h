/*
 * A program's own marks, for C and C++. Build with `pkg-config --cflags --libs taut`. The program
 * needs nothing of Taut's to run, and when it is not being measured, a mark costs one branch.
 *
 * Names are copied. Any thread may call any of these; a region ends on the thread that began it.
 */
#ifndef TAUT_H
#define TAUT_H

#include <dlfcn.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Stands for a name in every thread of the process. It is 0 when nothing is measured. */
typedef unsigned taut_handle;

/* From here to taut_is_measuring is for the headers alone. Both lists only ever grow at the end. */
enum taut_mark_kind { TAUT_MARK_REGION = 1, TAUT_MARK_PHASE, TAUT_MARK_COUNTER };

struct taut_marks {
    taut_handle (*name)(int kind, const char *text, size_t length);
    void (*enter)(taut_handle region);
    void (*leave)(taut_handle region);
    void (*begin)(int kind, const char *text, size_t length);
    void (*end)(int kind, const char *text, size_t length);
    taut_handle (*numbered)(taut_handle region, long number);
    taut_handle (*next)(taut_handle region);
    taut_handle (*typed)(int kind, const char *text, const char *type);
    void (*end_innermost)(void);
    void (*parameter)(const char *key, size_t length, long value);
    void (*record)(taut_handle counter, double value);
    void (*metadata)(const char *key, size_t key_length, const char *value, size_t value_length);
    void (*category)(const char *text, size_t length);
    void (*pause)(int is_paused);
};

#define TAUT_MARK_INLINE static __inline__ __attribute__((always_inline, no_instrument_function))
#define TAUT_TEXT(text) (text), ((text) ? __builtin_strlen(text) : 0)

#ifndef TAUT_MARKS_TYPES_ONLY

/* One for each program or library. A weak reference would be bound to 0 in a non-PIE program. */
extern const struct taut_marks *taut_marks_1;
__attribute__((weak, visibility("hidden"))) const struct taut_marks *taut_marks_1;

__attribute__((constructor(101), no_instrument_function)) static void taut_marks_find(void)
{
    union {
        void *symbol;
        const struct taut_marks *(*connect)(void);
    } found;

    found.symbol = dlsym(NULL, "taut_marks_connect");
    if (found.symbol)
        taut_marks_1 = found.connect();
    else
        dlerror();
}

#define TAUT_IF_MEASURING if (__builtin_expect(taut_marks_1 != NULL, 0))

/* For skipping the work of composing a name or a value. */
TAUT_MARK_INLINE int taut_is_measuring(void)
{
    return taut_marks_1 != NULL;
}

TAUT_MARK_INLINE taut_handle taut_handle_of(int kind, const char *name)
{
    TAUT_IF_MEASURING return taut_marks_1->name(kind, TAUT_TEXT(name));
    return 0;
}

/* A region by name. Regions nest, and hold the calls that are made in them. */
TAUT_MARK_INLINE void taut_begin(const char *name)
{
    TAUT_IF_MEASURING taut_marks_1->begin(TAUT_MARK_REGION, TAUT_TEXT(name));
}

TAUT_MARK_INLINE void taut_end(const char *name)
{
    TAUT_IF_MEASURING taut_marks_1->end(TAUT_MARK_REGION, TAUT_TEXT(name));
}

/* A phase is a region by which the reports split all that runs in it. */
TAUT_MARK_INLINE void taut_phase_begin(const char *name)
{
    TAUT_IF_MEASURING taut_marks_1->begin(TAUT_MARK_PHASE, TAUT_TEXT(name));
}

/* Each visit is a phase of its own: "name[0]", "name[1]" and so on, counted by thread. */
TAUT_MARK_INLINE void taut_dynamic_phase_begin(const char *name)
{
    TAUT_IF_MEASURING
    taut_marks_1->enter(taut_marks_1->next(taut_handle_of(TAUT_MARK_PHASE, name)));
}

/* Ends either kind. */
TAUT_MARK_INLINE void taut_phase_end(const char *name)
{
    TAUT_IF_MEASURING taut_marks_1->end(TAUT_MARK_PHASE, TAUT_TEXT(name));
}

/* Regions and phases by handle. */
TAUT_MARK_INLINE taut_handle taut_region(const char *name)
{
    return taut_handle_of(TAUT_MARK_REGION, name);
}

TAUT_MARK_INLINE taut_handle taut_phase(const char *name)
{
    return taut_handle_of(TAUT_MARK_PHASE, name);
}

TAUT_MARK_INLINE void taut_enter(taut_handle region)
{
    TAUT_IF_MEASURING taut_marks_1->enter(region);
}

TAUT_MARK_INLINE void taut_leave(taut_handle region)
{
    TAUT_IF_MEASURING taut_marks_1->leave(region);
}

/* The rest of the innermost region's visit is timed as "region [ <key> = <value> ]". */
TAUT_MARK_INLINE void taut_parameter(const char *key, long value)
{
    TAUT_IF_MEASURING taut_marks_1->parameter(TAUT_TEXT(key), value);
}

/* A counter's readings, by handle and by name. */
TAUT_MARK_INLINE taut_handle taut_counter(const char *name)
{
    return taut_handle_of(TAUT_MARK_COUNTER, name);
}

TAUT_MARK_INLINE void taut_record(taut_handle counter, double value)
{
    TAUT_IF_MEASURING taut_marks_1->record(counter, value);
}

TAUT_MARK_INLINE void taut_value(const char *name, double value)
{
    TAUT_IF_MEASURING taut_marks_1->record(taut_counter(name), value);
}

/* A fact about this process. The latest value of a key counts. */
TAUT_MARK_INLINE void taut_metadata(const char *key, const char *value)
{
    TAUT_IF_MEASURING taut_marks_1->metadata(TAUT_TEXT(key), TAUT_TEXT(value));
}

/* Labels all that this thread does until the next such call. NULL clears the label. */
TAUT_MARK_INLINE void taut_set_category(const char *name)
{
    TAUT_IF_MEASURING taut_marks_1->category(TAUT_TEXT(name));
}

/* SimGrid's name for the same. */
void TRACE_smpi_set_category(const char *category);

#define TAUT_JOIN_(a, b) a##b
#define TAUT_JOIN(a, b) TAUT_JOIN_(a, b)

TAUT_MARK_INLINE taut_handle taut_scope_begin(taut_handle region)
{
    taut_enter(region);
    return region;
}

TAUT_MARK_INLINE void taut_scope_end(const taut_handle *region)
{
    taut_leave(*region);
}

/* A declaration: the region or phase lasts until the block is left, by an exception too. */
#define TAUT_SCOPE_OF(handle)                                                                      \
    __attribute__((cleanup(taut_scope_end), unused)) const taut_handle TAUT_JOIN(                  \
        taut_scope_, __COUNTER__) = taut_scope_begin(handle)
#define TAUT_SCOPE(name) TAUT_SCOPE_OF(taut_region(name))
#define TAUT_PHASE_SCOPE(name) TAUT_SCOPE_OF(taut_phase(name))

#endif

#ifdef __cplusplus
}
#endif

#endif
