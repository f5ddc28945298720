/*
 * The program's own marks, behind taut.h and the other annotation interfaces. Each function takes
 * the calling thread itself, and makes a note of misuse. Texts need not end with a 0.
 */
#ifndef TAUT_PROBES_MARKS_H
#define TAUT_PROBES_MARKS_H

#define TAUT_MARKS_TYPES_ONLY
#include "runtime/core/scope.h"
#include "runtime/include/taut.h"

/* After those of enum taut_mark_kind. */
enum {
    TAUT_MARK_DURATION = 16, /* a counter, in seconds: for ranges that need not nest */
    TAUT_MARK_CATEGORY,
    TAUT_MARK_PARAMETER,
    TAUT_MARK_KOKKOS,
    TAUT_MARK_NVTX,
};

/* NULL if marks are not to be recorded; the functions below are then not to be called. */
TAUT_EXPORT const struct taut_marks *taut_marks_connect(void);

/* 0 for NULL. A region's text may end in TAU's " [{file} {line}]". */
TAUT_EXPORT taut_handle taut_mark_name(int kind, const char *text, size_t length);

/* "" for what is no handle. */
TAUT_EXPORT const char *taut_mark_text(taut_handle handle);

/* "text type", for two strings; `type` may be NULL or blank. */
TAUT_EXPORT taut_handle taut_mark_typed(int kind, const char *text, const char *type);

/* A name that is ended as `base` is. It is `base` itself once there is no room for more names. */
TAUT_EXPORT taut_handle taut_mark_variant(taut_handle base, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The variants "region[number]"; the next is counted from 0 in each thread. */
TAUT_EXPORT taut_handle taut_mark_numbered(taut_handle region, long number);
TAUT_EXPORT taut_handle taut_mark_next(taut_handle region);

TAUT_EXPORT void taut_mark_enter(taut_handle region);
TAUT_EXPORT void taut_mark_leave(taut_handle region);
TAUT_EXPORT void taut_mark_begin(int kind, const char *text, size_t length);
TAUT_EXPORT void taut_mark_end(int kind, const char *text, size_t length);

/* Unlike the others, these are given a thread that is held, or a lane. */
void taut_mark_enter_on(struct taut_thread *line, taut_handle region);
void taut_mark_leave_on(struct taut_thread *thread, taut_handle region);
void taut_mark_record_on(struct taut_thread *thread, taut_handle counter, double value);

/* Ends the innermost region or phase. */
TAUT_EXPORT void taut_mark_end_innermost(void);

/* Ends the innermost of `kind` that is `base` or a variant of it; for 0, that is no variant. */
TAUT_EXPORT void taut_mark_pop(int kind, taut_handle base);

TAUT_EXPORT void taut_mark_parameter(const char *key, size_t length, long value);
TAUT_EXPORT void taut_mark_record(taut_handle counter, double value);
TAUT_EXPORT void taut_mark_metadata(const char *key, size_t key_length, const char *value,
                                    size_t value_length);

/* An empty text clears it. */
TAUT_EXPORT void taut_mark_category(const char *text, size_t length);

/* As MPI_Pcontrol does. */
TAUT_EXPORT void taut_mark_pause(int is_paused);

#endif
