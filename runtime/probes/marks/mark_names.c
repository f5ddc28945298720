#include "runtime/probes/marks/mark_names.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "runtime/core/names.h"
#include "runtime/record/block.h"
#include "runtime/record/mapping.h"

/* Half of the record's names, so that a program with endless ones leaves some to other probes. */
enum { MAX_MARKS = 32000, CELLS = 1 << 16, HANDLE_BITS = 16 };

struct taut_mark taut_mark_table[UINT16_MAX + 1];
_Atomic uint16_t taut_mark_recent[1 << TAUT_MARK_RECENT_BITS];

/* The top of a hash, and a handle. */
static _Atomic uint64_t cells[CELLS];
static _Atomic unsigned mark_count;

/* How often this thread has visited each dynamic region. */
static __thread uint32_t *visits __attribute__((tls_model("initial-exec")));
#define VISITS_BYTES ((UINT16_MAX + 1) * sizeof *visits)

static const char *group_of(int kind)
{
    switch (kind) {
    case TAUT_MARK_PHASE:
        return "phase";
    case TAUT_MARK_COUNTER:
    case TAUT_MARK_DURATION:
        return TAUT_GROUP_VALUE;
    case TAUT_MARK_CATEGORY:
        return "category";
    case TAUT_MARK_PARAMETER:
        return "parameter";
    case TAUT_MARK_KOKKOS:
        return "kokkos";
    case TAUT_MARK_NVTX:
        return "nvtx";
    default:
        return "user";
    }
}

static uint32_t name_in_record(int kind, const char *text, size_t length)
{
    const char *end = text + length, *open = memmem(text, length, " [{", 3);
    const char *middle = open ? memmem(open, (size_t)(end - open), "} {", 3) : NULL;
    char file[TAUT_MARK_TEXT_BYTES];

    if (kind > TAUT_MARK_PHASE || !middle || memcmp(end - 2, "}]", 2) != 0)
        return taut_name_at(group_of(kind), text, length, kind == TAUT_MARK_DURATION ? "s" : NULL,
                            0);
    snprintf(file, sizeof file, "%.*s", (int)(middle - open - 3), open + 3);
    return taut_name_at(group_of(kind), text, (size_t)(open - text), file,
                        (int)strtol(middle + 3, NULL, 10));
}

/* Threads that add one name at once store the same things. */
static taut_handle add(int kind, const char *text, size_t length, uint16_t base)
{
    TAUT_AS_GUEST;
    taut_handle handle =
        mark_count < MAX_MARKS ? name_in_record(kind, text, length) : TAUT_REGION_MORE;
    struct taut_mark *mark = &taut_mark_table[handle];

    mark->text = taut_name_text(handle);
    mark->length = (uint16_t)strcspn(mark->text, "\t");
    if (handle == TAUT_REGION_MORE) {
        mark->kind = TAUT_MARK_REGION;
        if (taut_process_start())
            taut_process_note("marks have over %d names: from \"%.*s\" on, new ones lose their "
                              "number or parameter, are \"%s\", or if counters, are left out",
                              MAX_MARKS, (int)length, text, TAUT_NAME_MORE);
        return handle;
    }
    mark->base = base ? base : mark->base;
    mark->kind = (uint8_t)kind;
    mark_count++;
    return handle;
}

taut_handle taut_mark_find(int kind, const char *text, size_t length, uint16_t base)
{
    if (!text) {
        if (taut_process_start())
            taut_process_note("a mark whose name is NULL was left out");
        return 0;
    }
    if (length >= TAUT_MARK_TEXT_BYTES)
        length = TAUT_MARK_TEXT_BYTES - 1;

    uint64_t hash = taut_hash(text, length, (uint64_t)kind << HANDLE_BITS | base);

    for (uint64_t at = hash;; at++) {
        uint64_t cell = atomic_load_explicit(&cells[at % CELLS], memory_order_acquire);

        if (cell && (cell ^ hash) >> HANDLE_BITS == 0)
            return (uint16_t)cell;
        if (cell)
            continue;

        taut_handle handle = add(kind, text, length, base);

        if (handle == TAUT_REGION_MORE ||
            atomic_compare_exchange_strong(&cells[at % CELLS], &cell,
                                           hash >> HANDLE_BITS << HANDLE_BITS | handle))
            return handle;
    }
}

taut_handle taut_mark_name(int kind, const char *text, size_t length)
{
    return taut_mark_look_up(kind, text, length);
}

const char *taut_mark_text(taut_handle handle)
{
    return taut_mark_kind(handle) ? taut_mark_table[handle].text : "";
}

taut_handle taut_mark_typed(int kind, const char *text, const char *type)
{
    char whole[TAUT_MARK_TEXT_BYTES];

    if (!text || !type || !type[strspn(type, " ")])
        return taut_mark_name(kind, TAUT_TEXT(text));
    snprintf(whole, sizeof whole, "%s %s", text, type);

    taut_handle handle = taut_mark_find(kind, whole, strlen(whole), 0);

    if (handle != TAUT_REGION_MORE && strlen(text) < taut_mark_table[handle].length)
        taut_mark_table[handle].type_at = (uint16_t)(strlen(text) + 1);
    return handle;
}

taut_handle taut_mark_variant(taut_handle base, const char *format, ...)
{
    char text[TAUT_MARK_TEXT_BYTES];
    va_list arguments;

    if (!taut_mark_kind(base) || base == TAUT_REGION_MORE)
        return base;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    taut_handle handle = taut_mark_find(taut_mark_kind(base), text, strlen(text), (uint16_t)base);

    return handle == TAUT_REGION_MORE ? base : handle;
}

taut_handle taut_mark_numbered(taut_handle region, long number)
{
    return taut_mark_kind(region)
               ? taut_mark_variant(region, "%.*s[%ld]", TAUT_MARK_TEXT(region), number)
               : region;
}

taut_handle taut_mark_next(taut_handle region)
{
    if (!visits && taut_thread.mode != TAUT_THREAD_OFF) {
        TAUT_AS_GUEST;

        visits = taut_map_memory(VISITS_BYTES);
    }
    return visits ? taut_mark_numbered(region, visits[(uint16_t)region]++) : region;
}

static void forget_visits(struct taut_thread *thread)
{
    (void)thread;
    if (visits)
        munmap(visits, VISITS_BYTES);
    visits = NULL;
}

static struct taut_listener listener = {.thread_ends = forget_visits};
TAUT_LISTEN(listener)
