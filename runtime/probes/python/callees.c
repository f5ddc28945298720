#include "runtime/probes/python/callees.h"

#include <stdio.h>
#include <string.h>

#include "runtime/core/guest.h"
#include "runtime/core/names.h"

#define GROUP "python"
#define FROZEN "<frozen "

enum { SLOTS = 1 << TAUT_CALLEE_BITS, NAME_BYTES = 256, FILE_BYTES = 1024 };

struct taut_callee taut_callees[SLOTS];

/* An attribute that is a string, or else "". Returns whether there is any text. */
static bool read_text(struct py_object *object, const char *name, char *text, size_t size)
{
    PY_OWNED value = taut_python_attribute(object, name);
    PY_OWNED bytes =
        value ? taut_py.PyUnicode_AsEncodedString(value, "utf-8", "backslashreplace") : NULL;

    snprintf(text, size, "%s", bytes ? taut_py.PyBytes_AsString(bytes) : "");
    taut_py.PyErr_Clear();
    return *text;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_installed(const char *file)
{
    return starts_with(file, FROZEN) || strstr(file, "/lib/python3") ||
           strstr(file, "/lib64/python3") || strstr(file, "/site-packages/") ||
           strstr(file, "/dist-packages/");
}

static enum taut_callee_kind kind_of(struct py_object *code)
{
    char name[NAME_BYTES], file[FILE_BYTES];

    read_text(code, "co_name", name, sizeof name);
    read_text(code, "co_filename", file, sizeof file);
    if (starts_with(file, FROZEN "importlib._bootstrap") || starts_with(file, FROZEN "zipimport"))
        return TAUT_CALLEE_IMPORTER;
    if (strstr(file, "/lib/taut/python/"))
        return TAUT_CALLEE_OURS;
    /* Text that is given to exec or eval, such as a named tuple's methods, is no module. */
    if (strcmp(name, "<module>") != 0 || (*file == '<' && !starts_with(file, FROZEN)))
        return TAUT_CALLEE_FUNCTION;
    return is_installed(file) ? TAUT_CALLEE_INSTALLED_MODULE : TAUT_CALLEE_MODULE;
}

/* Giving up a reference may run any Python code, and so other threads, which add to the table. */
static void forget_all(void)
{
    for (size_t i = 0; i < SLOTS; i++) {
        struct taut_callee callee = taut_callees[i];

        taut_callees[i].key = NULL;
        if (callee.key && callee.kind != TAUT_CALLEE_BUILTIN)
            taut_py.Py_DecRef((struct py_object *)callee.key);
    }
}

static struct taut_callee *add(const void *key, enum taut_callee_kind kind)
{
    static unsigned count;

    if (++count > SLOTS / 2) {
        count = 1;
        forget_all();
    }

    struct taut_callee *callee = taut_callee_slot(key);

    *callee = (struct taut_callee){.key = key, .kind = kind};
    return callee;
}

struct taut_callee *taut_callee_add_code(struct py_object *code)
{
    TAUT_AS_GUEST;

    return add(taut_py.Py_BuildValue("O", code), kind_of(code));
}

struct taut_callee *taut_callee_add_builtin(const struct py_builtin *builtin)
{
    TAUT_AS_GUEST;
    struct taut_callee *callee = add(builtin->method, TAUT_CALLEE_BUILTIN);

    callee->starts_thread = strcmp(builtin->method->name, "start_new_thread") == 0 ||
                            strcmp(builtin->method->name, "start_joinable_thread") == 0;
    return callee;
}

/* "<module solver>" for solver.py, solver/__init__.py and "<frozen solver>". */
static void name_module(const char *file, char name[NAME_BYTES])
{
    bool is_frozen = starts_with(file, FROZEN);
    const char *end = strstr(file, "/__init__.py") ?: file + strlen(file) - is_frozen;
    const char *start = end;

    while (start > file + is_frozen * strlen(FROZEN) && start[-1] != '/')
        start--;
    if (end - start > 3 && starts_with(end - 3, ".py"))
        end -= 3;
    snprintf(name, NAME_BYTES, "<module %.*s>", (int)(end - start), start);
}

static uint32_t name_code(struct py_object *code, enum taut_callee_kind kind)
{
    char name[NAME_BYTES], file[FILE_BYTES];
    PY_OWNED line = taut_python_attribute(code, "co_firstlineno");

    read_text(code, "co_filename", file, sizeof file);
    if (kind != TAUT_CALLEE_FUNCTION)
        name_module(file, name);
    else if (!read_text(code, "co_qualname", name, sizeof name))
        read_text(code, "co_name", name, sizeof name);
    return taut_name_at(GROUP, name, strlen(name), file,
                        line ? (int)taut_py.PyLong_AsLong(line) : 0);
}

/* A method is named after the class that defines it, whichever subclass it is first called on. */
static bool name_method(const struct py_builtin *builtin, char name[NAME_BYTES])
{
    PY_OWNED classes = taut_python_attribute(builtin->self ? builtin->self->type : NULL, "__mro__");
    struct py_object *class;

    for (ssize_t i = 0; classes && (class = taut_py.PyTuple_GetItem(classes, i)); i++) {
        PY_OWNED member = taut_python_attribute(class, builtin->method->name);

        if (member && member->type == taut_py.method_descriptor_type)
            return read_text(member, "__qualname__", name, NAME_BYTES);
    }
    taut_py.PyErr_Clear();
    return false;
}

static uint32_t name_builtin(struct py_object *object)
{
    const struct py_builtin *builtin = (const struct py_builtin *)object;
    char module[NAME_BYTES], name[2 * NAME_BYTES];

    if (read_text(object, "__module__", module, sizeof module))
        snprintf(name, sizeof name, "%s.%s", module, builtin->method->name);
    else if (!name_method(builtin, name) && !read_text(object, "__qualname__", name, sizeof name))
        return taut_name(GROUP, builtin->method->name);
    return taut_name(GROUP, name);
}

uint32_t taut_callee_name(struct taut_callee *callee, struct py_object *object)
{
    TAUT_AS_GUEST;
    const void *key = callee->key;
    uint32_t region = callee->kind == TAUT_CALLEE_IMPORTER  ? taut_name(GROUP, "import")
                      : callee->kind == TAUT_CALLEE_BUILTIN ? name_builtin(object)
                                                            : name_code(object, callee->kind);

    /* A metaclass's code may have run, and other threads with it. */
    if (callee->key == key)
        callee->region = region;
    return region;
}
