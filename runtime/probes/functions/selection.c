#include "runtime/probes/functions/selection.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>

#include "runtime/core/modules.h"
#include "runtime/core/thread.h"
#include "runtime/probes/symbols.h"
#include "runtime/record/select_file.h"

enum { VERDICT_BITS = 16, PROBES = 8 };

/* An address, the low bits of the era in which it was judged, and whether it is kept. */
static _Atomic uint64_t verdicts[(1 << VERDICT_BITS) + PROBES];

/* A note's type comes just before its owner, which is padded to a multiple of four bytes. */
static const char *linked_text(const char *notes, size_t size)
{
    static const struct {
        uint32_t type;
        char owner[8];
    } label = {TAUT_SELECT_NOTE_TYPE, TAUT_SELECT_NOTE_OWNER};
    const char *found = memmem(notes, size, &label, sizeof label);

    return found ? found + sizeof label : NULL;
}

static int find_object(struct dl_phdr_info *object, size_t size, void *data)
{
    struct taut_function_query *query = data;
    struct taut_address_range range = taut_modules_range(object);

    (void)size;
    if (query->address < range.start || query->address >= range.end)
        return 0;
    query->object = *object->dlpi_name ? object->dlpi_name : "/proc/thread-self/exe";
    query->bias = object->dlpi_addr;
    for (int i = 0; i < object->dlpi_phnum && !query->linked; i++)
        if (object->dlpi_phdr[i].p_type == PT_NOTE)
            query->linked = linked_text((const char *)(query->bias + object->dlpi_phdr[i].p_vaddr),
                                        object->dlpi_phdr[i].p_memsz);
    return 1;
}

static bool judge(uint64_t address)
{
    static __typeof__(taut_function_is_kept) *_Atomic is_kept;
    TAUT_AS_GUEST;
    char path[PATH_MAX];
    struct taut_function_query query = {.select_file = path, .address = address};

    taut_setting_text(taut_process.settings.flat, "select_file", path, sizeof path);
    if (!taut_modules_visit(find_object, &query) || (!*path && !query.linked))
        return true;
    if (!is_kept) {
        void *module = taut_module_open("functions.so");

        if (!module) {
            taut_process_note("the select file is not applied: %s", dlerror());
            return true;
        }
        is_kept = taut_dlsym(module, "taut_function_is_kept");
    }
    return is_kept(&query);
}

/* A library that is unloaded changes the era, and another may then come to its addresses. */
bool taut_function_is_selected(uint64_t address)
{
    _Atomic uint64_t *slot = &verdicts[address * 0x9e3779b97f4a7c15u >> (64 - VERDICT_BITS)];
    uint64_t wanted = address << 16 | (taut_process.era & UINT16_MAX & ~TAUT_ERA_PAUSED);
    uint64_t known = *slot;

    for (int probe = 1; probe < PROBES && known && known >> 16 != address; probe++)
        known = *++slot;
    if (taut_unlikely(known >> 1 != wanted >> 1)) {
        known = wanted | TAUT_ON_OWN_STACK(judge, address);
        *slot = known;
    }
    return known & 1;
}
