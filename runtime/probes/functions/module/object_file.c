#include "runtime/probes/functions/module/object_file.h"

#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>

struct symbol {
    uint64_t address;
    const char *name;
};

struct object_file {
    Elf *elf;
    Dwarf *dwarf;
    struct symbol *symbols; /* by address */
    size_t count;
};

static int compare(const void *one, const void *other)
{
    uint64_t a = ((const struct symbol *)one)->address, b = ((const struct symbol *)other)->address;

    return (a > b) - (a < b);
}

static void add_symbols(struct object_file *file, Elf_Data *table, size_t strings)
{
    size_t room = file->count + table->d_size / sizeof(Elf64_Sym) + 1;
    struct symbol *symbols = realloc(file->symbols, room * sizeof *symbols);
    GElf_Sym symbol;

    if (!symbols)
        return;
    file->symbols = symbols;
    for (int i = 0; gelf_getsym(table, i, &symbol); i++)
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_value)
            symbols[file->count++] =
                (struct symbol){symbol.st_value, elf_strptr(file->elf, strings, symbol.st_name)};
    qsort(symbols, file->count, sizeof *symbols, compare);
}

struct object_file *object_file_open(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct object_file *file = fd < 0 ? NULL : calloc(1, sizeof *file);
    GElf_Shdr header;

    if (file) {
        elf_version(EV_CURRENT);
        file->elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
        elf_cntl(file->elf, ELF_C_FDREAD);
    }
    if (fd >= 0)
        close(fd);
    for (Elf_Scn *section = NULL; file && (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM) &&
            elf_getdata(section, NULL))
            add_symbols(file, elf_getdata(section, NULL), header.sh_link);
    return file;
}

const char *object_file_symbol(const struct object_file *file, uint64_t address)
{
    const struct symbol *found = file && file->count
                                     ? bsearch(&(struct symbol){.address = address}, file->symbols,
                                               file->count, sizeof *found, compare)
                                     : NULL;

    return found ? found->name : NULL;
}

/* clang's units are missing from the table of address ranges. */
static Dwarf_Die *find_unit(Dwarf *dwarf, uint64_t address, Dwarf_Die *unit)
{
    Dwarf_Off next;
    size_t header_size;

    if (dwarf_addrdie(dwarf, address, unit) && dwarf_haspc(unit, address) > 0)
        return unit;
    for (Dwarf_Off at = 0; dwarf_nextcu(dwarf, at, &next, &header_size, NULL, NULL, NULL) == 0;
         at = next)
        if (dwarf_offdie(dwarf, at + header_size, unit) && dwarf_haspc(unit, address) > 0)
            return unit;
    return NULL;
}

const char *object_file_source(struct object_file *file, uint64_t address)
{
    Dwarf_Die unit;

    if (file && !file->dwarf)
        file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    if (!file || !file->dwarf || !find_unit(file->dwarf, address, &unit))
        return NULL;
    return dwarf_linesrc(dwarf_getsrc_die(&unit, address), NULL, NULL);
}
