/* The loaded objects that hold call sites, which the tools need to turn addresses into names. */
#ifndef TAUT_CORE_MODULES_H
#define TAUT_CORE_MODULES_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

#include "runtime/record/export.h"

struct taut_address_range {
    uint64_t start, end;
};

static inline bool taut_range_holds(struct taut_address_range range, uint64_t address)
{
    return range.start <= address && address < range.end;
}

/* dl_iterate_phdr, during which no other thread forks. */
TAUT_EXPORT int taut_modules_visit(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data);

TAUT_EXPORT struct taut_address_range taut_modules_range(const struct dl_phdr_info *object);

/* That of the object which holds `address`; empty if none does. */
TAUT_EXPORT struct taut_address_range taut_modules_range_of(const void *address);

/* Records the object that holds `address`, unless that was done. */
TAUT_EXPORT void taut_modules_note(uint64_t address);

/*
 * The same, but returns a site that stands for `address` even after another object has been loaded
 * in its place; 0 if no object holds it.
 */
TAUT_EXPORT uint64_t taut_modules_alias(uint64_t address);

/* For a forked child, whose record starts empty; and when an object has been unloaded. */
void taut_modules_forget(void);

#endif
