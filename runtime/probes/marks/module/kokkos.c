/* A Kokkos tool. */
#include <stdio.h>
#include <stdlib.h>

#include "runtime/probes/marks/demangler.h"
#include "runtime/probes/marks/module/ranges.h"

enum { NAME_BYTES = 1024 };

struct space {
    char name[64];
};

static taut_handle region_of(const char *name)
{
    return taut_mark_name(TAUT_MARK_KOKKOS, TAUT_TEXT(name));
}

static taut_handle compose(const char *what, const char *label)
{
    char name[NAME_BYTES];
    size_t length = (size_t)(stpcpy(name, what) - name),
           more = strnlen(label, sizeof name - length);

    memcpy(name + length, label, more);
    return taut_mark_name(TAUT_MARK_KOKKOS, name, length + more);
}

/* A kernel without a label has the mangled name of its functor's type, and perhaps "/" a tag. */
static taut_handle demangled(const char *what, const char *label)
{
    TAUT_AS_GUEST;
    char type[NAME_BYTES], whole[NAME_BYTES];
    int length = (int)strcspn(label += *label == '*', "/");

    snprintf(type, sizeof type, "%.*s", length, label);

    char *readable = taut_demangle(type);

    snprintf(whole, sizeof whole, "%s%s", readable ? readable : type, label + length);
    free(readable);
    return compose(what, whole);
}

static taut_handle kernel_of(const char *what, const char *label)
{
    static _Atomic uint16_t readable[UINT16_MAX + 1];
    taut_handle kernel = compose(what, label);

    if (!*label || !strchr("*NZ123456789", *label) || kernel == TAUT_REGION_MORE)
        return kernel;
    if (!readable[kernel])
        readable[kernel] = (uint16_t)demangled(what, label);
    return readable[kernel];
}

#define KERNEL(kind)                                                                               \
    TAUT_EXPORT void kokkosp_begin_##kind(const char *label, uint32_t device, uint64_t *id)        \
    {                                                                                              \
        (void)device;                                                                              \
        *id = kernel_of("Kokkos::" #kind " ", label);                                              \
        taut_mark_enter((taut_handle)*id);                                                         \
    }                                                                                              \
                                                                                                   \
    TAUT_EXPORT void kokkosp_end_##kind(uint64_t id)                                               \
    {                                                                                              \
        taut_mark_leave((taut_handle)id);                                                          \
    }

KERNEL(parallel_for)
KERNEL(parallel_reduce)
KERNEL(parallel_scan)
KERNEL(fence)

/* Fences around each kernel would change how the program runs. */
TAUT_EXPORT void kokkosp_request_tool_settings(uint32_t count, bool *needs_fences)
{
    if (count > 0)
        *needs_fences = false;
}

TAUT_EXPORT void kokkosp_push_profile_region(const char *name)
{
    taut_mark_enter(region_of(name));
}

TAUT_EXPORT void kokkosp_pop_profile_region(void)
{
    taut_mark_pop(TAUT_MARK_KOKKOS, 0);
}

TAUT_EXPORT void kokkosp_begin_deep_copy(struct space to, const char *to_label, const void *target,
                                         struct space from, const char *from_label,
                                         const void *source, uint64_t bytes)
{
    char name[NAME_BYTES];

    (void)to_label, (void)target, (void)from_label, (void)source;
    snprintf(name, sizeof name, "Kokkos::deep_copy %.63s to %.63s", from.name, to.name);
    taut_mark_enter(region_of(name));
    taut_mark_record(taut_mark_name(TAUT_MARK_COUNTER, TAUT_TEXT("Kokkos::deep_copy bytes")),
                     (double)bytes);
}

TAUT_EXPORT void kokkosp_end_deep_copy(void)
{
    taut_mark_pop(TAUT_MARK_KOKKOS, 0);
}

TAUT_EXPORT void kokkosp_profile_event(const char *name)
{
    mark_moment(region_of(name));
}

TAUT_EXPORT void kokkosp_declare_metadata(const char *key, const char *value)
{
    taut_mark_metadata(TAUT_TEXT(key), TAUT_TEXT(value));
}

/* A section's id is a slot here, of which the latest 65,536 can be in use. */
static struct section {
    taut_handle duration;
    uint64_t range;
} sections[UINT16_MAX + 1];

TAUT_EXPORT void kokkosp_create_profile_section(const char *name, uint32_t *id)
{
    static _Atomic uint16_t count;

    *id = count++;
    sections[*id] = (struct section){taut_mark_name(TAUT_MARK_DURATION, TAUT_TEXT(name)), 0};
}

TAUT_EXPORT void kokkosp_start_profile_section(uint32_t id)
{
    sections[(uint16_t)id].range = range_begin(sections[(uint16_t)id].duration);
}

TAUT_EXPORT void kokkosp_stop_profile_section(uint32_t id)
{
    range_end(sections[(uint16_t)id].range);
    sections[(uint16_t)id].range = 0;
}
