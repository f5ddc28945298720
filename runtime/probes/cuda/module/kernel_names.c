#include "runtime/probes/cuda/module/kernel_names.h"

#include <search.h>
#include <stdlib.h>

#include "runtime/core/names.h"
#include "runtime/probes/device/device.h"
#include "runtime/probes/marks/demangler.h"

enum { READABLE_BYTES = 240, DEEPEST_ARGUMENTS = 8 };

struct kernel {
    const char *symbol;
    uint32_t region;
};

static void remove_parameters(char *name)
{
    int depth = 0;

    for (size_t at = strlen(name); at-- > 0 && (depth || name[at] == ')');) {
        depth += (name[at] == ')') - (name[at] == '(');
        if (!depth) {
            name[at] = '\0';
            return;
        }
    }
}

static void remove_all(char *name, const char *text)
{
    size_t length = strlen(text);

    while ((name = strstr(name, text)))
        memmove(name, name + length, strlen(name + length) + 1);
}

/* Leaves "<>" of each template's arguments that lie deeper than `deepest`. */
static void remove_arguments(char *name, int deepest)
{
    char *out = name;

    for (int depth = 0; *name; name++) {
        depth -= *name == '>' && depth > 0;
        if (depth <= deepest)
            *out++ = *name;
        depth += *name == '<';
    }
    *out = '\0';
}

/* Template arguments tell a library's kernels apart, so as many stay as can be read. */
static const char *shorten(char *name)
{
    if (strncmp(name, "void ", strlen("void ")) == 0)
        name += strlen("void ");
    remove_parameters(name);
    remove_all(name, "(anonymous namespace)::");
    for (int depth = DEEPEST_ARGUMENTS; depth > 0 && strlen(name) > READABLE_BYTES; depth--)
        remove_arguments(name, depth);
    return name;
}

static uint32_t name_kernel(const char *symbol)
{
    /* A plain name such as "f" would be taken for a type. */
    char *whole = strncmp(symbol, "_Z", 2) == 0 ? taut_demangle(symbol) : NULL;
    uint32_t region = taut_name(TAUT_GROUP_KERNEL, whole ? shorten(whole) : symbol);

    free(whole);
    return region;
}

static int compare_symbols(const void *one, const void *other)
{
    return strcmp(((const struct kernel *)one)->symbol, ((const struct kernel *)other)->symbol);
}

/* By its text, since an address may serve another kernel once a module is unloaded. */
uint32_t kernel_region(const char *symbol)
{
    static void *known;

    if (!symbol || !*symbol)
        return 0;

    struct kernel **found = tfind(&(struct kernel){.symbol = symbol}, &known, compare_symbols);

    if (found)
        return (*found)->region;

    uint32_t region = name_kernel(symbol);
    size_t size = strlen(symbol) + 1;
    struct kernel *kernel = region == TAUT_REGION_MORE ? NULL : malloc(sizeof *kernel + size);

    if (kernel) {
        *kernel = (struct kernel){memcpy(kernel + 1, symbol, size), region};
        if (!tsearch(kernel, &known, compare_symbols))
            free(kernel);
    }
    return region;
}
