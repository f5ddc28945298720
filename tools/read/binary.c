#include "tools/read/binary.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/read/blocks.h"
#include "tools/read/symbol_names.h"

#define VDSO_NAME "linux-vdso.so.1"

/* Unpacking more debugging information than this would hold up the end of every step. */
enum { MAX_PACKED_BYTES = 1 << 20 };

/* A stretch of code, and the symbol or the unit or the function that it belongs to. */
struct extent {
    guint64 start, end;
    const char *symbol;
    Dwarf_Die die;
};

struct binary {
    Dwfl *session;
    Dwfl_Module *module;     /* NULL for the vdso of another kernel */
    GArray *symbols, *units; /* extents, in order; NULL until they are needed */
    GHashTable *functions;   /* the same for each unit, by its offset */
    bool with_lines;
};

static bool is_build(Dwfl_Module *module, GBytes *wanted)
{
    const unsigned char *bits = NULL;
    GElf_Addr address;
    int length = dwfl_module_build_id(module, &bits, &address);
    g_autoptr(GBytes) found = g_bytes_new_static(bits, (gsize)MAX(length, 0));

    return g_bytes_get_size(wanted) == 0 || g_bytes_equal(found, wanted);
}

/* No file holds the vdso, but this process has one too. */
static int open_vdso(void)
{
    const Elf64_Ehdr *image = (const void *)getauxval(AT_SYSINFO_EHDR);
    int fd = image ? memfd_create(VDSO_NAME, MFD_CLOEXEC) : -1;

    if (fd >= 0 && write(fd, image, image->e_shoff + image->e_shnum * image->e_shentsize) < 0) {
        close(fd);
        return -1;
    }
    return fd;
}

struct binary *binary_open(const char *path, GBytes *build_id, bool with_lines, GError **error)
{
    static const Dwfl_Callbacks callbacks = {
        .find_elf = dwfl_build_id_find_elf,
        .find_debuginfo = dwfl_standard_find_debuginfo,
    };
    bool is_vdso = strcmp(path, VDSO_NAME) == 0;
    int fd = is_vdso ? open_vdso() : blocks_open_file(path, error);

    if (fd < 0)
        return is_vdso ? g_new0(struct binary, 1) : NULL;

    struct binary *binary = g_new0(struct binary, 1);

    /* An epilog has no time to download debugging information. */
    g_unsetenv("DEBUGINFOD_URLS");
    binary->with_lines = with_lines;
    binary->session = dwfl_begin(&callbacks);
    binary->module = dwfl_report_elf(binary->session, path, path, fd, 0, true);
    dwfl_report_end(binary->session, NULL, NULL);
    if (binary->module && is_build(binary->module, build_id))
        return binary;
    if (!binary->module) {
        fail(error, "cannot read %s: %s", path, dwfl_errmsg(-1));
        close(fd);
    } else if (is_vdso) {
        binary->module = NULL;
        return binary;
    } else {
        fail(error, "%s has been rebuilt since it ran", path);
    }
    binary_close(binary);
    return NULL;
}

void binary_close(struct binary *binary)
{
    if (!binary)
        return;
    g_clear_pointer(&binary->symbols, g_array_unref);
    g_clear_pointer(&binary->units, g_array_unref);
    g_clear_pointer(&binary->functions, g_hash_table_unref);
    dwfl_end(binary->session);
    g_free(binary);
}

static GArray *extents_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct extent));
}

/* Of a function's several names, the last is the one that a program would call it by. */
static int by_start(gconstpointer a, gconstpointer b)
{
    const struct extent *one = a, *other = b;

    if (one->start != other->start || !one->symbol)
        return COMPARE(one->start, other->start);
    return COMPARE(strspn(other->symbol, "_"), strspn(one->symbol, "_"))
               ?: COMPARE(strcspn(other->symbol, "@"), strcspn(one->symbol, "@"));
}

/* In a stripped file, the nearest symbol that is left may be some other function's. */
static struct extent *extent_of(GArray *extents, guint64 address)
{
    struct extent *all = (struct extent *)extents->data;
    guint low = 0, high = extents->len;

    while (low < high) {
        guint middle = low + (high - low) / 2;

        if (all[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && address < all[low - 1].end ? &all[low - 1] : NULL;
}

static void add_extents(GArray *extents, Dwarf_Die *die)
{
    struct extent extent = {.die = *die};
    Dwarf_Addr base;

    /* The linker moves the code that it discards to 0. */
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &extent.start, &extent.end)) > 0;)
        if (extent.start > 1 && extent.start < extent.end)
            g_array_append_val(extents, extent);
}

/* Returns the file that has them, which may be a separate one. */
static Elf *list_symbols(struct binary *binary)
{
    Elf *file = NULL;

    binary->symbols = extents_new();
    for (int i = 0, count = dwfl_module_getsymtab(binary->module); i < count; i++) {
        struct extent extent = {0};
        GElf_Sym symbol;

        extent.symbol =
            dwfl_module_getsym_info(binary->module, i, &symbol, &extent.start, NULL, &file, NULL);
        if (!extent.symbol || !symbol.st_size || GELF_ST_TYPE(symbol.st_info) == STT_TLS)
            continue;
        extent.end = extent.start + symbol.st_size;
        g_array_append_val(binary->symbols, extent);
    }
    g_array_sort(binary->symbols, by_start);
    return file;
}

static guint64 packed_bytes(Elf *file)
{
    guint64 bytes = 0;
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_COMPRESSED)
            bytes += header.sh_size;
    return bytes;
}

/* clang writes no table of address ranges, so the units themselves are asked. */
static void list_all(struct binary *binary)
{
    Elf *file = list_symbols(binary);
    const char *separate = NULL;
    Dwarf_Addr bias;

    binary->units = extents_new();
    binary->functions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    dwfl_module_info(binary->module, NULL, NULL, NULL, NULL, NULL, NULL, &separate);
    if (!binary->with_lines || (separate && g_str_has_prefix(separate, "/usr/lib/debug/") &&
                                packed_bytes(file) > MAX_PACKED_BYTES))
        return;
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(binary->module, unit, &bias));)
        add_extents(binary->units, unit);
    g_array_sort(binary->units, by_start);
}

static int add_function(Dwarf_Die *function, void *extents)
{
    add_extents(extents, function);
    return DWARF_CB_OK;
}

static GArray *functions_of(struct binary *binary, Dwarf_Die *unit)
{
    gpointer key = GSIZE_TO_POINTER(dwarf_dieoffset(unit));
    GArray *functions = g_hash_table_lookup(binary->functions, key);

    if (!functions) {
        functions = extents_new();
        dwarf_getfuncs(unit, add_function, functions, 0);
        g_array_sort(functions, by_start);
        g_hash_table_insert(binary->functions, key, functions);
    }
    return functions;
}

/* Moves `scope` to the next inlined function inside it that holds the address. */
static bool enter_inlined(Dwarf_Die *scope, guint64 address)
{
    Dwarf_Die child;

    for (int end = dwarf_child(scope, &child); end == 0;) {
        if (dwarf_haspc(&child, address) <= 0) {
            end = dwarf_siblingof(&child, &child);
        } else if (dwarf_tag(&child) != DW_TAG_inlined_subroutine) {
            end = dwarf_child(&child, &child);
        } else {
            *scope = child;
            return true;
        }
    }
    return false;
}

static const char *linkage_name(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;

    return dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute))
               ?: dwarf_diename(function);
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;

    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

struct place {
    const char *function, *file;
    int line;
};

static bool is_system_header(const char *file)
{
    return file && (g_str_has_prefix(file, "/usr/include/") || strstr(file, "/include/c++/") ||
                    (strstr(file, "/lib/gcc/") && strstr(file, "/include/")));
}

/*
 * The line belongs to the innermost inlined function, so the name must too. But what is inlined
 * from the compiler's and the system's headers counts as the line that uses it.
 */
static void follow_inlining(Dwarf_Die *unit, Dwarf_Die scope, guint64 address, struct place *place)
{
    struct place user = {0};
    Dwarf_Files *files = NULL;

    dwarf_getsrcfiles(unit, &files, NULL);
    while (enter_inlined(&scope, address)) {
        const char *caller = dwarf_filesrc(files, number_of(&scope, DW_AT_call_file), NULL, NULL);

        if (caller && !is_system_header(caller))
            user = (struct place){place->function, caller, (int)number_of(&scope, DW_AT_call_line)};
        place->function = linkage_name(&scope) ?: place->function;
    }
    if (user.file && is_system_header(place->file))
        *place = user;
}

/* Fortran's symbols have more than the source's name, as "solve_" and "MAIN__" do. */
static bool is_decorated(const char *symbol, const char *name)
{
    return name && (strcmp(symbol, "MAIN__") == 0 ||
                    (g_str_has_prefix(symbol, name) && symbol[strlen(name)] == '_'));
}

static void look_in_unit(struct binary *binary, Dwarf_Die *unit, guint64 address,
                         struct place *place)
{
    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
    struct extent *function = extent_of(functions_of(binary, unit), address);

    place->file = dwarf_linesrc(line, NULL, NULL);
    dwarf_lineno(line, &place->line);
    if (!function)
        return;
    if (!place->function)
        place->function = linkage_name(&function->die);
    else if (is_decorated(place->function, dwarf_diename(&function->die)))
        place->function = dwarf_diename(&function->die);
    follow_inlining(unit, function->die, address, place);
}

/* The slot that an entry of x86-64's procedure linkage table jumps through; 0 for other code. */
static guint64 slot_of_stub(struct binary *binary, guint64 address)
{
    Dwarf_Addr offset = address, bias;
    Elf_Scn *section = dwfl_module_address_section(binary->module, &offset, &bias);
    const Elf_Data *code = section ? elf_getdata(section, NULL) : NULL;
    guint8 bytes[11] = {0};
    gint32 distance;

    if (!code || !code->d_buf || offset >= code->d_size)
        return 0;
    memcpy(bytes, (const guint8 *)code->d_buf + offset, MIN(sizeof bytes, code->d_size - offset));

    /* endbr64 and the prefix bnd may come first. */
    guint at = memcmp(bytes, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0;

    at += bytes[at] == 0xf2;
    if (memcmp(bytes + at, "\xff\x25", 2) != 0)
        return 0;
    memcpy(&distance, bytes + at + 2, sizeof distance);
    return address + at + 2 + sizeof distance + (guint64)(gint64)distance;
}

/* A function with target_clones is known by a stub that has no symbol, but its resolver has one. */
static const struct extent *resolver_of_stub(struct binary *binary, guint64 address)
{
    guint64 slot = slot_of_stub(binary, address);
    Elf *file = dwfl_module_getelf(binary->module, &(Dwarf_Addr){0});
    GElf_Shdr header;
    GElf_Rela entry;

    for (Elf_Scn *section = NULL; slot && (section = elf_nextscn(file, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
            continue;

        Elf_Data *entries = elf_getdata(section, NULL);

        for (int i = 0; gelf_getrela(entries, i, &entry); i++)
            if (entry.r_offset == slot && GELF_R_TYPE(entry.r_info) == R_X86_64_IRELATIVE)
                return extent_of(binary->symbols, (guint64)entry.r_addend);
    }
    return NULL;
}

struct site_name binary_look_up(struct binary *binary, guint64 address)
{
    struct place place = {0};

    if (binary->module && !binary->symbols)
        list_all(binary);

    const struct extent *symbol = binary->module ? extent_of(binary->symbols, address) : NULL;
    struct extent *unit = binary->module ? extent_of(binary->units, address) : NULL;

    if (binary->module && !symbol && !unit)
        symbol = resolver_of_stub(binary, address);
    place.function = symbol ? symbol->symbol : NULL;
    if (unit)
        look_in_unit(binary, &unit->die, address, &place);
    return (struct site_name){symbol_name_readable(place.function ?: ""),
                              run_clean_text(place.file ?: "", G_MAXSIZE), place.line};
}
