/* The loaded objects that hold call sites, which the tools need to turn addresses into names. */
#ifndef TAUT_CORE_MODULES_H
#define TAUT_CORE_MODULES_H

#include <link.h>
#include <stdint.h>

#include "runtime/record/export.h"

struct taut_address_range {
    uint64_t start, end;
};

struct taut_address_range taut_modules_range(const struct dl_phdr_info *object);

/* That of the object which holds `address`; empty if none does. */
TAUT_EXPORT struct taut_address_range taut_modules_range_of(const void *address);

/* Records the object that holds `address`, unless that was done. */
TAUT_EXPORT void taut_modules_note(uint64_t address);

/* For a forked child, whose record starts empty; and when an object has been unloaded. */
void taut_modules_forget(void);

#endif
