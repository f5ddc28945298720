#include "tools/doctor/object.h"

#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "tools/read/blocks.h"

static bool find_export(Elf *elf, const char *name, GElf_Sym *symbol)
{
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
            continue;

        Elf_Data *symbols = elf_getdata(section, NULL);

        for (int i = 0; symbols && gelf_getsym(symbols, i, symbol); i++)
            if (symbol->st_shndx != SHN_UNDEF &&
                g_strcmp0(elf_strptr(elf, header.sh_link, symbol->st_name), name) == 0)
                return true;
    }
    return false;
}

static bool copy_value(Elf *elf, int fd, const GElf_Sym *symbol, void *bytes, gsize size)
{
    GElf_Shdr home;

    return size <= symbol->st_size && gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &home) &&
           pread(fd, bytes, size, (off_t)(home.sh_offset + symbol->st_value - home.sh_addr)) ==
               (ssize_t)size;
}

bool object_read(const char *path, const char *name, void *bytes, gsize size, GError **error)
{
    int fd = blocks_open_file(path, error);
    GElf_Sym symbol;

    if (fd < 0)
        return false;
    elf_version(EV_CURRENT);

    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    bool is_read =
        find_export(elf, name, &symbol) && (!size || copy_value(elf, fd, &symbol, bytes, size));

    elf_end(elf);
    close(fd);
    return is_read || fail(error, "%s is not a shared object that has %s", path, name);
}
