#include "runtime/core/modules.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/core/guest.h"
#include "runtime/core/hidden_thread.h"
#include "runtime/core/mapped_object.h"
#include "runtime/core/process.h"

enum { REMEMBERED = 256 };

/* An alias has this bit, then bits of a hash of its object, and an ELF address in the rest. */
#define ALIAS_MARK ((uint64_t)1 << 62)
#define ALIAS_SPAN ((uint64_t)1 << 36)

/* Appended under the process's lock, and read without it. */
struct noted {
    struct noted_module {
        uint64_t start, end;
        uint64_t shift; /* from its addresses to those that it was recorded at */
    } modules[REMEMBERED];
    _Atomic unsigned count;
};

static struct noted in_place, by_alias;

/* A child that is forked while another thread has the loader's list would never get it. */
static pthread_rwlock_t fork_gate = PTHREAD_RWLOCK_INITIALIZER;
static __thread bool has_shut_gate __attribute__((tls_model("initial-exec")));

struct search {
    uint64_t address;
    struct taut_module_block module;
    char path[PATH_MAX];
};

/* Whoever has the gate may be waiting for this thread. */
#define GATE_LIMIT (&(struct timespec){.tv_sec = time(NULL) + 2})

static void shut_gate(void)
{
    has_shut_gate = pthread_rwlock_timedwrlock(&fork_gate, GATE_LIMIT) == 0;
}

static void open_gate(void)
{
    if (has_shut_gate)
        pthread_rwlock_unlock(&fork_gate);
}

static void renew_gate(void)
{
    fork_gate = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
}

__attribute__((constructor(101))) static void guard_forks(void)
{
    pthread_atfork(shut_gate, open_gate, renew_gate);
}

int taut_modules_visit(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data)
{
    bool has_passed = pthread_rwlock_timedrdlock(&fork_gate, GATE_LIMIT) == 0;
    int result = dl_iterate_phdr(visit, data);

    if (has_passed)
        pthread_rwlock_unlock(&fork_gate);
    return result;
}

static size_t note_padded(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

static void find_build_id(struct taut_module_block *module, const char *notes, size_t size)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t id_at = at + sizeof *note + note_padded(note->n_namesz);

        at = id_at + note_padded(note->n_descsz);
        if (at <= size && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
            note->n_descsz <= sizeof module->build_id) {
            module->build_id_length = (uint8_t)note->n_descsz;
            memcpy(module->build_id, notes + id_at, note->n_descsz);
        }
    }
}

struct taut_address_range taut_modules_range(const struct dl_phdr_info *object)
{
    struct taut_address_range range = {UINT64_MAX, 0};

    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uint64_t start = object->dlpi_addr + segment->p_vaddr;

        if (segment->p_type == PT_LOAD && start < range.start)
            range.start = start;
        if (segment->p_type == PT_LOAD && start + segment->p_memsz > range.end)
            range.end = start + segment->p_memsz;
    }
    return range;
}

static int examine(struct dl_phdr_info *object, size_t size, void *data)
{
    struct search *search = data;
    struct taut_address_range range = taut_modules_range(object);

    (void)size;
    if (search->address < range.start || search->address >= range.end)
        return 0;
    search->module = (struct taut_module_block){
        .start = range.start, .end = range.end, .bias = object->dlpi_addr};
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_NOTE)
            find_build_id(&search->module,
                          (const char *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr),
                          object->dlpi_phdr[i].p_memsz);
    if (!realpath(*object->dlpi_name ? object->dlpi_name : "/proc/thread-self/exe", search->path))
        strncpy(search->path, object->dlpi_name, sizeof search->path - 1);
    return 1;
}

static bool examine_mapped(struct search *search)
{
    struct taut_mapped_object object;

    if (!taut_mapped_object_find(search->address, &object))
        return false;

    struct taut_address_range range = taut_modules_range(&object.info);

    search->module = (struct taut_module_block){
        .start = range.start, .end = range.end, .bias = object.info.dlpi_addr};
    find_build_id(&search->module, object.notes, object.notes_size);
    memcpy(search->path, object.path, sizeof search->path);
    return true;
}

/* `data` is a range that starts at the address. */
static int widen_to_object(struct dl_phdr_info *object, size_t size, void *data)
{
    struct taut_address_range *found = data, range = taut_modules_range(object);

    (void)size;
    if (found->start < range.start || found->start >= range.end)
        return 0;
    *found = range;
    return 1;
}

struct taut_address_range taut_modules_range_of(const void *address)
{
    struct taut_address_range range = {.start = (uintptr_t)address};

    return taut_modules_visit(widen_to_object, &range) ? range : (struct taut_address_range){0};
}

static const struct noted_module *find(const struct noted *noted, uint64_t address)
{
    for (unsigned i = noted->count; i-- > 0;)
        if (noted->modules[i].start <= address && address < noted->modules[i].end)
            return &noted->modules[i];
    return NULL;
}

static uint64_t shift_to_alias(const struct search *search)
{
    const struct taut_module_block *module = &search->module;
    uint64_t hash = taut_hash(module->build_id, module->build_id_length,
                              taut_hash(search->path, strlen(search->path), 0));

    return ALIAS_MARK + (hash & (ALIAS_MARK - ALIAS_SPAN)) - module->bias;
}

/* Returns what `address` is in the record, or 0 if no object holds it. */
static uint64_t record(struct noted *noted, uint64_t address)
{
    struct search search = {.address = address};
    struct taut_module_block *module = &search.module;

    if (taut_is_hidden ? !examine_mapped(&search) : !taut_modules_visit(examine, &search))
        return 0;

    struct noted_module found = {module->start, module->end,
                                 noted == &by_alias ? shift_to_alias(&search) : 0};

    module->start += found.shift;
    module->end += found.shift;
    module->bias += found.shift;
    pthread_mutex_lock(&taut_process.lock);
    if (!find(noted, address)) {
        unsigned count = noted->count;

        taut_process_define(TAUT_BLOCK_MODULE, module, sizeof *module, search.path,
                            strlen(search.path));
        if (count < REMEMBERED) {
            noted->modules[count] = found;
            atomic_compare_exchange_strong(&noted->count, &count, count + 1);
        }
    }
    pthread_mutex_unlock(&taut_process.lock);
    return address + found.shift;
}

void taut_modules_note(uint64_t address)
{
    if (address && address < ALIAS_MARK && !find(&in_place, address))
        TAUT_ON_OWN_STACK(record, &in_place, address);
}

uint64_t taut_modules_alias(uint64_t address)
{
    const struct noted_module *known = find(&by_alias, address);

    return known ? address + known->shift : TAUT_ON_OWN_STACK(record, &by_alias, address);
}

void taut_modules_forget(void)
{
    in_place.count = 0;
    by_alias.count = 0;
}
