#include "runtime/core/mapped_object.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/core/modules.h"
#include "runtime/record/apart.h"
#include "runtime/record/clock.h"

enum { REMEMBERED = 16, REMEMBERED_NS = 1000 * 1000 * 1000 };

/* Mappings of generated code, so that not each of their samples has the whole list read. */
static struct {
    struct taut_address_range range;
    uint64_t until_ns;
} nameless[REMEMBERED];

struct search {
    uint64_t address;
    struct taut_mapped_object *object;
    uint64_t header; /* where its ELF header is */
    bool is_mapped, is_in_file;
    struct taut_address_range mapping;
};

static char *after_field(char *text)
{
    text += strcspn(text, " ");
    return text + strspn(text, " ");
}

/* A line is "START-END MODE OFFSET DEVICE INODE PATH". Returns whether to read on. */
static bool take_line(struct search *search, char *line)
{
    char *rest, *offset = after_field(after_field(line));
    char *path = after_field(after_field(after_field(offset))), *end = strstr(path, " (deleted)");
    uint64_t start = strtoull(line, &rest, 16);

    if (start > search->address)
        return false;
    if (end)
        *end = '\0';
    if (strcmp(path, "[vdso]") == 0)
        path = "linux-vdso.so.1";
    search->mapping = (struct taut_address_range){start, strtoull(rest + 1, NULL, 16)};
    search->is_mapped = search->address < search->mapping.end;
    search->is_in_file = *path && *path != '[';
    /* A small library's first page may be mapped several times over. */
    if (search->is_in_file && strtoull(offset, NULL, 16) == 0 &&
        strcmp(path, search->object->path) != 0) {
        search->header = start;
        snprintf(search->object->path, sizeof search->object->path, "%s", path);
    }
    return !search->is_mapped;
}

static bool read_mappings(struct search *search)
{
    char text[2 * PATH_MAX];
    int fd = open("/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    bool goes_on = fd >= 0;
    size_t kept = 0;

    for (ssize_t got; goes_on && (got = read(fd, text + kept, sizeof text - kept)) > 0;) {
        char *line = text, *end = text + kept + got;

        for (char *stop; goes_on && (stop = memchr(line, '\n', (size_t)(end - line)));
             line = stop + 1) {
            *stop = '\0';
            goes_on = take_line(search, line);
        }
        kept = (size_t)(end - line);
        memmove(text, line, kept);
    }
    if (fd >= 0)
        close(fd);
    return search->is_mapped && search->header;
}

static bool copy(int memory, void *to, uint64_t from, size_t size)
{
    return pread(memory, to, size, (off_t)from) == (ssize_t)size;
}

static bool copy_headers(int memory, uint64_t at, struct taut_mapped_object *object)
{
    ElfW(Ehdr) header;
    bool has_bias = false;

    if (!copy(memory, &header, at, sizeof header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_phnum > sizeof object->segments / sizeof *object->segments ||
        !copy(memory, object->segments, at + header.e_phoff,
              header.e_phnum * sizeof *object->segments))
        return false;
    object->info.dlpi_phdr = object->segments;
    object->info.dlpi_phnum = header.e_phnum;
    for (int i = 0; i < header.e_phnum && !has_bias; i++) {
        has_bias = object->segments[i].p_type == PT_LOAD;
        object->info.dlpi_addr = at - (object->segments[i].p_vaddr - object->segments[i].p_offset);
    }
    for (const ElfW(Phdr) *notes = object->segments; notes < object->segments + header.e_phnum;
         notes++)
        if (notes->p_type == PT_NOTE &&
            notes->p_memsz <= sizeof object->notes - object->notes_size &&
            copy(memory, object->notes + object->notes_size,
                 object->info.dlpi_addr + notes->p_vaddr, notes->p_memsz))
            object->notes_size += notes->p_memsz & ~(size_t)3;
    return has_bias;
}

static bool find(void *data)
{
    struct search *search = data;
    int memory = read_mappings(search) ? open("/proc/thread-self/mem", O_RDONLY | O_CLOEXEC) : -1;

    if (memory < 0)
        return false;

    bool is_found = copy_headers(memory, search->header, search->object);

    close(memory);
    return is_found;
}

bool taut_mapped_object_find(uint64_t address, struct taut_mapped_object *object)
{
    static unsigned next;
    struct search search = {.address = address, .object = object};
    uint64_t now = taut_clock_ns(CLOCK_MONOTONIC);

    for (int i = 0; i < REMEMBERED; i++)
        if (taut_range_holds(nameless[i].range, address) && now < nameless[i].until_ns)
            return false;
    *object = (struct taut_mapped_object){0};
    if (taut_apart(find, &search) && address < taut_modules_range(&object->info).end)
        return true;
    if (search.is_mapped && !search.is_in_file) {
        nameless[next % REMEMBERED].range = search.mapping;
        nameless[next++ % REMEMBERED].until_ns = now + REMEMBERED_NS;
    }
    return false;
}
