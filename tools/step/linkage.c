#include "tools/step/linkage.h"

#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "tools/experiment/files.h"
#include "tools/read/blocks.h"

#define SEPARATORS " \t\n'\";&|<>()"

enum { MAX_FILES = 32, MAX_SCRIPT_BYTES = 64 * 1024 };

struct search {
    struct plan *plan;
    guint files_left;
};

static bool has_interpreter(Elf *elf)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            return true;
    return false;
}

/* The dynamic symbols come first, so a program that imports MPI_Init is soon cleared. */
static bool holds_mpi(Elf *elf)
{
    GElf_Shdr header;
    GElf_Sym symbol;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_DYNSYM && header.sh_type != SHT_SYMTAB))
            continue;

        Elf_Data *symbols = elf_getdata(section, NULL);

        for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

            if (!name)
                continue;
            if (symbol.st_shndx == SHN_UNDEF && g_ascii_strncasecmp(name, "MPI_Init", 8) == 0)
                return false;
            if (symbol.st_shndx != SHN_UNDEF && g_str_has_prefix(name, "PMPI_Init"))
                return true;
        }
    }
    return false;
}

/* Returns whether it is an ELF file. */
static bool inspect_program(struct search *search, const char *path, const char *word)
{
    int fd = blocks_open_file(path, NULL);

    if (fd < 0)
        return false;

    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    bool is_elf = elf_kind(elf) == ELF_K_ELF;

    if (is_elf && access(path, X_OK) == 0 && !strstr(word, ".so"))
        search->plan->linkage = !has_interpreter(elf) ? LINKAGE_STATIC
                                : holds_mpi(elf)      ? LINKAGE_STATIC_MPI
                                                      : LINKAGE_DYNAMIC;
    if (search->plan->linkage != LINKAGE_DYNAMIC)
        search->plan->linked_program = g_utf8_make_valid(word, -1);
    elf_end(elf);
    close(fd);
    return is_elf;
}

static bool goes_on(const struct search *search)
{
    return search->files_left > 0 && search->plan->linkage == LINKAGE_DYNAMIC;
}

static char *read_script(const char *path)
{
    return files_read(path, MAX_SCRIPT_BYTES, &(size_t){0}, NULL);
}

/* In scripts, the words that are paths stand for what may be run. */
static void inspect_script(struct search *search, const char *text)
{
    g_auto(GStrv) words = g_strsplit_set(text, SEPARATORS, -1);

    for (char **word = words; *word && goes_on(search); word++) {
        if (!strchr(*word, '/'))
            continue;
        search->files_left--;
        inspect_program(search, *word, *word);
    }
}

static void inspect_word(struct search *search, const char *word)
{
    g_autofree char *program = g_find_program_in_path(word);
    const char *path = program ? program : word;

    search->files_left--;
    if (inspect_program(search, path, word))
        return;

    g_autofree char *script = read_script(path);

    inspect_script(search, script ? script : word);
}

static void inspect_batch_script(struct search *search, const char *path)
{
    g_autofree char *script = read_script(path);
    g_auto(GStrv) lines = g_strsplit(script ? script : "", "\n", -1);

    for (char **line = lines; *line; line++)
        if (g_regex_match_simple("^[^#]*\\bmpi(run|exec)\\b", *line, G_REGEX_RAW, 0))
            inspect_script(search, *line);
}

void linkage_inspect(char *const *command, bool is_batch, struct plan *plan)
{
    struct search search = {plan, MAX_FILES};

    elf_version(EV_CURRENT);
    if (is_batch && command[0])
        inspect_batch_script(&search, command[0]);
    for (char *const *word = command; !is_batch && *word && goes_on(&search); word++)
        if (**word != '-' && !g_ascii_isdigit(**word))
            inspect_word(&search, *word);
}
