#include "runtime/core/modules.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/core/process.h"

enum { REMEMBERED = 256 };

/* Appended under the process's lock, and read without it. */
static struct taut_address_range noted[REMEMBERED];
static _Atomic unsigned noted_count;

struct search {
    uint64_t address;
    struct taut_module_block module;
    char path[PATH_MAX];
};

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
    if (!realpath(*object->dlpi_name ? object->dlpi_name : "/proc/self/exe", search->path))
        strncpy(search->path, object->dlpi_name, sizeof search->path - 1);
    return 1;
}

struct taut_address_range taut_modules_range_of(const void *address)
{
    struct search search = {.address = (uintptr_t)address};

    dl_iterate_phdr(examine, &search);
    return (struct taut_address_range){search.module.start, search.module.end};
}

static bool is_noted(uint64_t address)
{
    for (unsigned i = noted_count; i-- > 0;)
        if (noted[i].start <= address && address < noted[i].end)
            return true;
    return false;
}

void taut_modules_note(uint64_t address)
{
    if (!address || is_noted(address))
        return;

    struct search search = {.address = address};

    if (!dl_iterate_phdr(examine, &search))
        return;
    pthread_mutex_lock(&taut_process.lock);
    if (!is_noted(address)) {
        taut_process_define(TAUT_BLOCK_MODULE, &search.module, sizeof search.module, search.path,
                            strlen(search.path));
        if (noted_count < REMEMBERED) {
            noted[noted_count].start = search.module.start;
            noted[noted_count].end = search.module.end;
            noted_count++;
        }
    }
    pthread_mutex_unlock(&taut_process.lock);
}

void taut_modules_forget(void)
{
    noted_count = 0;
}
