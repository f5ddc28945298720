/* libunwind finds this process's own unwinding tables, but reads the stack from a copy. */
#include <libunwind.h>
#include <string.h>

#include "runtime/core/modules.h"
#include "runtime/probes/sampling/stack.h"

/* Only used under the loader's lock, which also keeps the tables from being unloaded. */
static struct {
    unw_addr_space_t space;
    unsigned long long unloads;
    const struct stack_copy *copy;
    struct taut_address_range readable; /* the segment that was read last */
} unwinder;

static bool holds_word(struct taut_address_range range, uint64_t address)
{
    return address >= range.start && address < range.end &&
           range.end - address >= sizeof(unw_word_t);
}

static int find_segment(struct dl_phdr_info *object, size_t size, void *address)
{
    (void)size;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uint64_t start = object->dlpi_addr + segment->p_vaddr;
        /* Tables are read in whole, aligned words. */
        struct taut_address_range range = {start & ~7ul, (start + segment->p_memsz + 7) & ~7ul};

        if (segment->p_type == PT_LOAD && segment->p_flags & PF_R &&
            holds_word(range, (uintptr_t)address)) {
            unwinder.readable = range;
            return 1;
        }
    }
    return 0;
}

static int read_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int is_write,
                       void *unused)
{
    const struct stack_copy *copy = unwinder.copy;
    uint64_t top = copy->registers[STACK_SP];

    (void)space, (void)unused;
    if (is_write)
        return -UNW_EINVAL;
    if (holds_word((struct taut_address_range){top, top + copy->size}, address))
        memcpy(value, copy->bytes + (address - top), sizeof *value);
    /* The tables of an epilogue still point at what it has popped, which callers seldom need. */
    else if (holds_word((struct taut_address_range){top - 128, top}, address))
        *value = 0;
    else if (holds_word(unwinder.readable, address) ||
             dl_iterate_phdr(find_segment, (void *)address))
        memcpy(value, (const void *)address, sizeof *value);
    else
        return -UNW_EINVAL;
    return 0;
}

static int read_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value,
                         int is_write, void *unused)
{
    (void)space, (void)unused;
    if (is_write || number < 0 || number >= STACK_REGISTERS)
        return -UNW_EBADREG;
#if defined(__x86_64__)
    static const uint8_t from_dwarf[] = {0, 3, 2, 1, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16, 8};

    number = from_dwarf[number];
#endif
    *value = unwinder.copy->registers[number];
    return 0;
}

static int no_generated_code(unw_addr_space_t space, unw_word_t *list, void *unused)
{
    (void)space, (void)list, (void)unused;
    return -UNW_ENOINFO;
}

static unw_addr_space_t create_space(void)
{
    unw_accessors_t accessors = *unw_get_accessors(unw_local_addr_space);

    accessors.access_mem = read_memory;
    accessors.access_reg = read_register;
    accessors.get_dyn_info_list_addr = no_generated_code;

    unw_addr_space_t space = unw_create_addr_space(&accessors, 0);

    if (space)
        unw_set_caching_policy(space, UNW_CACHE_GLOBAL);
    return space;
}

/* libunwind opens a pipe as it starts, which must not happen while the program runs. */
__attribute__((constructor)) static void start_early(void)
{
    unwinder.space = create_space();
}

struct request {
    const struct stack_copy *copy;
    struct stack_trace *trace;
};

static int unwind_with_lock(struct dl_phdr_info *first, size_t size, void *data)
{
    const struct request *request = data;
    struct stack_trace *trace = request->trace;
    unw_cursor_t cursor;
    int step = -1;

    (void)size;
    if (!unwinder.space)
        return 1;
    if (unwinder.unloads != first->dlpi_subs)
        unw_flush_cache(unwinder.space, 0, 0);
    unwinder.unloads = first->dlpi_subs;
    unwinder.readable = (struct taut_address_range){0};
    unwinder.copy = request->copy;
    if (unw_init_remote(&cursor, unwinder.space, NULL) != 0)
        return 1;
    while (trace->count < STACK_MAX_FRAMES && (step = unw_step(&cursor)) > 0)
        unw_get_reg(&cursor, UNW_REG_IP, &trace->returns[trace->count++]);
    trace->is_whole = step == 0;
    return 1;
}

void taut_stack_unwind(const struct stack_copy *copy, struct stack_trace *trace)
{
    trace->count = 0;
    trace->is_whole = false;
    taut_modules_visit(unwind_with_lock, &(struct request){copy, trace});
}
