#include "tools/read/binary.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/read/blocks.h"

char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

struct binary {
    Dwfl *session;
    Dwfl_Module *module;
};

static bool is_build(Dwfl_Module *module, GBytes *wanted)
{
    const unsigned char *bits = NULL;
    GElf_Addr address;
    int length = dwfl_module_build_id(module, &bits, &address);
    g_autoptr(GBytes) found = g_bytes_new_static(bits, (gsize)MAX(length, 0));

    return g_bytes_get_size(wanted) == 0 || g_bytes_equal(found, wanted);
}

struct binary *binary_open(const char *path, GBytes *build_id, GError **error)
{
    static const Dwfl_Callbacks callbacks = {
        .find_elf = dwfl_build_id_find_elf,
        .find_debuginfo = dwfl_standard_find_debuginfo,
    };
    int fd = blocks_open_file(path, error);

    if (fd < 0)
        return NULL;

    struct binary *binary = g_new0(struct binary, 1);

    /* An epilog has no time to download debugging information. */
    g_unsetenv("DEBUGINFOD_URLS");
    binary->session = dwfl_begin(&callbacks);
    binary->module = dwfl_report_elf(binary->session, path, path, fd, 0, true);
    dwfl_report_end(binary->session, NULL, NULL);
    if (binary->module && is_build(binary->module, build_id))
        return binary;
    if (binary->module) {
        fail(error, "%s has been rebuilt since it ran", path);
    } else {
        fail(error, "cannot read %s: %s", path, dwfl_errmsg(-1));
        close(fd);
    }
    binary_close(binary);
    return NULL;
}

void binary_close(struct binary *binary)
{
    if (binary)
        dwfl_end(binary->session);
    g_free(binary);
}

/* clang writes no table of address ranges, so the units may have to be asked one by one. */
static Dwarf_Die *unit_of(Dwfl_Module *module, guint64 address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);

    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

/* The line belongs to the innermost inlined function, so the name must too. */
static const char *inlined_name(Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Die *scopes = NULL;
    const char *name = NULL;
    int count = dwarf_getscopes(unit, address, &scopes);

    for (int i = 0; i < count && !name; i++)
        if (dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine)
            name = dwarf_diename(&scopes[i]);
    free(scopes);
    return name;
}

static void drop_parameters(char *name)
{
    int depth = 0;

    for (char *at = strrchr(name, ')'); at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0) {
            *at = '\0';
            break;
        }
    }
}

/* Also drops the compiler's suffix from a specialised copy, as in "solve.constprop.0". */
static char *readable(const char *symbol)
{
    g_autofree char *plain = g_strndup(symbol, strcspn(symbol, ".@"));
    g_autofree char *demangled =
        g_str_has_prefix(plain, "_Z") ? __cxa_demangle(plain, NULL, NULL, &(int){0}) : NULL;

    if (demangled)
        drop_parameters(demangled);
    return run_clean_text(demangled ? demangled : plain, G_MAXSIZE);
}

struct site_name binary_look_up(struct binary *binary, guint64 address)
{
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = unit_of(binary->module, address, &bias);
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
    const char *function = unit ? inlined_name(unit, address - bias) : NULL;
    struct site_name name = {.file = run_clean_text(file ? file : "", G_MAXSIZE)};
    GElf_Off offset;
    GElf_Sym symbol;

    if (!function) {
        function =
            dwfl_module_addrinfo(binary->module, address, &offset, &symbol, NULL, NULL, NULL);
        /* In a stripped file, the nearest symbol that is left may be some other function's. */
        if (function && offset >= symbol.st_size)
            function = NULL;
    }
    name.function = readable(function ? function : "");
    if (line)
        dwarf_lineno(line, &name.line);
    return name;
}
