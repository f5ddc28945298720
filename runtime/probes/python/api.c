#include "runtime/probes/python/api.h"

#include <dlfcn.h>
#include <string.h>

#include "runtime/core/process.h"
#include "runtime/probes/symbols.h"

struct taut_python_api taut_py;

/* A failed look-up is cleared, so that the program does not find it. */
static void *find(const char *name)
{
    void *symbol = taut_dlsym(RTLD_DEFAULT, name);

    dlerror();
    return symbol;
}

bool taut_python_find(void)
{
    const char *(*get_version)(void) = find("Py_GetVersion");
    bool is_whole = true;

    if (!get_version)
        return false;
#define FIND(type, name, parameters) is_whole &= (taut_py.name = find(#name)) != NULL;
    TAUT_PYTHON_FUNCTIONS(FIND)
    taut_py.PyFrame_GetCode = find("PyFrame_GetCode");
    taut_py.none = find("_Py_NoneStruct");
    taut_py.method_descriptor_type = find("PyMethodDescr_Type");

    const char *version = get_version();

    if (is_whole && !strstr(version, "free-threading"))
        return true;
    taut_process_note("Python's functions are not recorded: this is Python %.*s, and Taut needs "
                      "3.8 or later, built with the GIL",
                      (int)strcspn(version, " "), version);
    return false;
}

struct py_object *taut_python_attribute(struct py_object *object, const char *name)
{
    struct py_object *value = object ? taut_py.PyObject_GetAttrString(object, name) : NULL;

    if (!value)
        taut_py.PyErr_Clear();
    return value;
}
