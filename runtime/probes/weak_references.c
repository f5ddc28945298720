#include "runtime/probes/weak_references.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/core/modules.h"
#include "runtime/probes/dynamic.h"
#include "runtime/record/own_stack.h"

#if defined(__x86_64__)
#define ADDRESS_RELOCATION R_X86_64_GLOB_DAT
#elif defined(__aarch64__)
#define ADDRESS_RELOCATION R_AARCH64_GLOB_DAT
#else
#define ADDRESS_RELOCATION R_PPC64_ADDR64
#endif

enum { MAX_REFERENCES = 512 };

struct reference {
    const char *name;
    uint64_t *slot;
    bool is_read_only;
};

/* Collected first, since `is_absent` may load objects, which the walk does not allow. */
struct search {
    struct taut_address_range ours;
    struct reference references[MAX_REFERENCES];
    int count;
};

/* The loader protects only the whole pages of the segment. */
static bool is_read_only(const struct dl_phdr_info *object, uint64_t address)
{
    const ElfW(Phdr) *fixed = taut_segment_of(object, PT_GNU_RELRO);
    uint64_t page_mask = -(uint64_t)getpagesize();

    return fixed && address >= ((object->dlpi_addr + fixed->p_vaddr) & page_mask) &&
           address < ((object->dlpi_addr + fixed->p_vaddr + fixed->p_memsz) & page_mask);
}

static int collect(struct dl_phdr_info *object, size_t size, void *data)
{
    struct search *search = data;
    const ElfW(Dyn) *dynamic = taut_dynamic_of(object);
    const ElfW(Rela) *relocations = (const void *)taut_dynamic_value(dynamic, DT_RELA);
    const ElfW(Sym) *symbols = (const void *)taut_dynamic_value(dynamic, DT_SYMTAB);
    const char *names = (const char *)taut_dynamic_value(dynamic, DT_STRTAB);
    uint64_t count =
        relocations && symbols ? taut_dynamic_value(dynamic, DT_RELASZ) / sizeof *relocations : 0;

    (void)size;
    for (uint64_t i = taut_dynamic_value(dynamic, DT_RELACOUNT); i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        uint64_t *slot = (uint64_t *)(object->dlpi_addr + relocations[i].r_offset);

        if (ELF64_R_TYPE(relocations[i].r_info) == ADDRESS_RELOCATION &&
            taut_range_holds(search->ours, *slot) && ELF64_ST_BIND(symbol->st_info) == STB_WEAK &&
            search->count < MAX_REFERENCES)
            search->references[search->count++] = (struct reference){
                names + symbol->st_name, slot, is_read_only(object, (uintptr_t)slot)};
    }
    return 0;
}

static void clear(const struct reference *reference)
{
    size_t size = (size_t)getpagesize();
    void *page = (void *)((uintptr_t)reference->slot & -size);

    if (reference->is_read_only && mprotect(page, size, PROT_READ | PROT_WRITE) != 0)
        return;
    *reference->slot = 0;
    if (reference->is_read_only)
        mprotect(page, size, PROT_READ);
}

static void clear_all(bool (*is_absent)(const char *name))
{
    struct search search;

    search.count = 0;
    search.ours = taut_modules_range_of((void *)collect);
    dl_iterate_phdr(collect, &search);
    for (int i = 0; i < search.count; i++)
        if (is_absent(search.references[i].name))
            clear(&search.references[i]);
}

void taut_weak_references_clear(bool (*is_absent)(const char *name))
{
    TAUT_ON_OWN_STACK(clear_all, is_absent);
}
