/* A loaded object as the kernel shows it, for a thread that may not ask the loader. */
#ifndef TAUT_CORE_MAPPED_OBJECT_H
#define TAUT_CORE_MAPPED_OBJECT_H

#include <limits.h>
#include <link.h>
#include <stdbool.h>

/* It holds copies, since the object may be unloaded at any moment. */
struct taut_mapped_object {
    struct dl_phdr_info info; /* without a name */
    ElfW(Phdr) segments[64];
    _Alignas(ElfW(Nhdr)) char notes[2048];
    size_t notes_size;
    char path[PATH_MAX];
};

/* Finds the one that holds `address`. For one caller at a time. */
bool taut_mapped_object_find(uint64_t address, struct taut_mapped_object *object);

#endif
