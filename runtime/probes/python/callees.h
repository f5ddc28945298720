/* What is known of each function that Python calls. The GIL must be held. */
#ifndef TAUT_PROBES_PYTHON_CALLEES_H
#define TAUT_PROBES_PYTHON_CALLEES_H

#include <stdint.h>

#include "runtime/probes/python/api.h"

enum taut_callee_kind {
    TAUT_CALLEE_FUNCTION,
    TAUT_CALLEE_BUILTIN,
    TAUT_CALLEE_IMPORTER,         /* a function of the import machinery */
    TAUT_CALLEE_MODULE,           /* the body of one of the user's modules */
    TAUT_CALLEE_INSTALLED_MODULE, /* of the standard library, or of a package */
    TAUT_CALLEE_OURS,             /* of `tau` or `pytau` */
    TAUT_CALLEE_KINDS,
};

struct taut_callee {
    const void *key; /* a code object, which is kept alive, or a struct py_method */
    uint32_t region; /* 0 until it is first recorded, so that hidden ones use up no names */
    uint8_t kind;    /* enum taut_callee_kind */
    bool starts_thread;
};

enum { TAUT_CALLEE_BITS = 15 };

extern struct taut_callee taut_callees[1 << TAUT_CALLEE_BITS] __attribute__((visibility("hidden")));

/* The key's place, or the free one where it would go. */
static inline struct taut_callee *taut_callee_slot(const void *key)
{
    for (uint64_t at = (uintptr_t)key * 0x9e3779b97f4a7c15u >> (64 - TAUT_CALLEE_BITS);; at++) {
        struct taut_callee *callee = &taut_callees[at % (1 << TAUT_CALLEE_BITS)];

        if (callee->key == key || !callee->key)
            return callee;
    }
}

/* These may empty the table first. */
struct taut_callee *taut_callee_add_code(struct py_object *code);
struct taut_callee *taut_callee_add_builtin(const struct py_builtin *builtin);

/* Gives it a region, and returns that. `object` is the code or the built-in. */
uint32_t taut_callee_name(struct taut_callee *callee, struct py_object *object);

#endif
