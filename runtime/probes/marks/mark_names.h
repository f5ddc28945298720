/* What each handle stands for. A handle is the number of its name in the record. */
#ifndef TAUT_PROBES_MARK_NAMES_H
#define TAUT_PROBES_MARK_NAMES_H

#include "runtime/probes/marks/marks.h"

enum { TAUT_MARK_TEXT_BYTES = 1024, TAUT_MARK_RECENT_BITS = 12 };

struct taut_mark {
    const char *text;
    uint16_t length;
    uint16_t base;        /* of a variant; of a parameter, a hash of its key */
    uint16_t type_at;     /* where in the text a type of TAU's begins, or 0 */
    _Atomic uint8_t kind; /* 0 if the number is not a mark's */
};

#pragma GCC visibility push(hidden)
extern struct taut_mark taut_mark_table[UINT16_MAX + 1];

/* The handle that was last found for the text at an address. */
extern _Atomic uint16_t taut_mark_recent[1 << TAUT_MARK_RECENT_BITS];
#pragma GCC visibility pop

/* TAUT_REGION_MORE once there are too many. */
taut_handle taut_mark_find(int kind, const char *text, size_t length, uint16_t base);

TAUT_INLINE int taut_mark_kind(taut_handle handle)
{
    return handle <= UINT16_MAX ? taut_mark_table[handle].kind : 0;
}

/* memcmp, without the call that short names would mostly pay for. */
TAUT_INLINE bool taut_mark_has_text(const struct taut_mark *mark, const char *text, size_t length)
{
    const char *known = mark->text;

    if (mark->length != length)
        return false;
    if (length >= 8 && length <= 16)
        return !memcmp(known, text, 8) && !memcmp(known + length - 8, text + length - 8, 8);
    if (length >= 4 && length < 8)
        return !memcmp(known, text, 4) && !memcmp(known + length - 4, text + length - 4, 4);
    return !memcmp(known, text, length);
}

TAUT_INLINE taut_handle taut_mark_look_up(int kind, const char *text, size_t length)
{
    uint64_t mixed = ((uintptr_t)text + (length << 32)) * 0x9e3779b97f4a7c15u;
    _Atomic uint16_t *recent = &taut_mark_recent[mixed >> (64 - TAUT_MARK_RECENT_BITS)];
    taut_handle handle = atomic_load_explicit(recent, memory_order_acquire);
    const struct taut_mark *mark = &taut_mark_table[handle];

    if (taut_likely(text && mark->kind == kind && taut_mark_has_text(mark, text, length)))
        return handle;
    handle = taut_mark_find(kind, text, length, 0);
    atomic_store_explicit(recent, (uint16_t)handle, memory_order_release);
    return handle;
}

/* Its name, for "%.*s". */
#define TAUT_MARK_TEXT(handle) (int)taut_mark_table[handle].length, taut_mark_table[handle].text

#endif
