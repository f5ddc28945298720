#include "runtime/probes/python/early_hook.h"

#include <stddef.h>

static void *entry[16];
static bool is_entry_used;
static void (*free_others)(void *context, void *memory);

static void *give_entry(void *context, size_t size)
{
    (void)context;
    if (is_entry_used || size > sizeof entry)
        return NULL;
    is_entry_used = true;
    return entry;
}

static void free_all_but_entry(void *context, void *memory)
{
    if (memory != entry)
        free_others(context, memory);
}

bool taut_python_add_early_hook(py_audit_hook hook)
{
    struct py_allocator usual, ours;

    taut_py.PyMem_GetAllocator(PY_DOMAIN_RAW, &usual);
    ours = usual;
    ours.malloc = give_entry;
    taut_py.PyMem_SetAllocator(PY_DOMAIN_RAW, &ours);

    bool is_added = taut_py.PySys_AddAuditHook(hook, NULL) == 0;

    taut_py.PyMem_SetAllocator(PY_DOMAIN_RAW, &usual);
    return is_added;
}

void taut_python_spare_early_hook(void)
{
    struct py_allocator allocator;

    if (!is_entry_used || free_others)
        return;
    taut_py.PyMem_GetAllocator(PY_DOMAIN_RAW, &allocator);
    free_others = allocator.free;
    allocator.free = free_all_but_entry;
    taut_py.PyMem_SetAllocator(PY_DOMAIN_RAW, &allocator);
}
