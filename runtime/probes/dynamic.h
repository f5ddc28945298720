/* What the loader has left in a loaded object's headers. */
#ifndef TAUT_PROBES_DYNAMIC_H
#define TAUT_PROBES_DYNAMIC_H

#include <link.h>
#include <stddef.h>

/* The first of that type, or NULL. */
static inline const ElfW(Phdr) * taut_segment_of(const struct dl_phdr_info *object, uint32_t type)
{
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == type)
            return &object->dlpi_phdr[i];
    return NULL;
}

/* NULL unless the loader has added the object's base to the addresses in it. */
static inline const ElfW(Dyn) * taut_dynamic_of(const struct dl_phdr_info *object)
{
    const ElfW(Phdr) *segment = taut_segment_of(object, PT_DYNAMIC);

    return segment && segment->p_flags & PF_W ? (const void *)(object->dlpi_addr + segment->p_vaddr)
                                              : NULL;
}

/* 0 if there is no such tag, or `entry` is NULL. */
static inline uint64_t taut_dynamic_value(const ElfW(Dyn) * entry, int64_t tag)
{
    for (; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

#endif
