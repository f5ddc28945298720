/* The part of CPython's C interface that the probe uses, found in the running interpreter. */
#ifndef TAUT_PROBES_PYTHON_API_H
#define TAUT_PROBES_PYTHON_API_H

#include <stdbool.h>
#include <sys/types.h>

/* These layouts hold in every build that has the GIL. */
struct py_object {
    ssize_t references;
    struct py_object *type;
};

struct py_method {
    const char *name;
    struct py_object *(*function)(struct py_object *self, struct py_object *arguments);
    int flags;
    const char *doc;
};

struct py_builtin {
    struct py_object object;
    const struct py_method *method;
    struct py_object *self;
};

struct py_allocator {
    void *context;
    void *(*malloc)(void *context, size_t size);
    void *calloc, *realloc;
    void (*free)(void *context, void *memory);
};

enum { PY_METH_VARARGS = 1, PY_METH_O = 8, PY_DOMAIN_RAW = 0 };
enum { PY_CALL = 0, PY_RETURN = 3, PY_C_CALL, PY_C_EXCEPTION, PY_C_RETURN };

typedef int (*py_profiler)(struct py_object *own, struct py_object *frame, int event,
                           struct py_object *argument);
typedef int (*py_audit_hook)(const char *event, struct py_object *arguments, void *data);

#define TAUT_PYTHON_FUNCTIONS(X)                                                                   \
    X(int, Py_AddPendingCall, (int (*)(void *), void *))                                           \
    X(struct py_object *, Py_BuildValue, (const char *, ...))                                      \
    X(void, Py_DecRef, (struct py_object *))                                                       \
    X(int, Py_IsInitialized, (void))                                                               \
    X(struct py_object *, PyCFunction_NewEx, (struct py_method *, void *, void *))                 \
    X(struct py_object *, PyDict_GetItemString, (struct py_object *, const char *))                \
    X(void, PyErr_Clear, (void))                                                                   \
    X(struct py_object *, PyEval_GetFrame, (void))                                                 \
    X(void, PyEval_SetProfile, (py_profiler, struct py_object *))                                  \
    X(struct py_object *, PyImport_GetModuleDict, (void))                                          \
    X(int, PyList_Append, (struct py_object *, struct py_object *))                                \
    X(long, PyLong_AsLong, (struct py_object *))                                                   \
    X(void, PyMem_GetAllocator, (int, struct py_allocator *))                                      \
    X(void, PyMem_SetAllocator, (int, struct py_allocator *))                                      \
    X(struct py_object *, PyObject_CallMethod,                                                     \
      (struct py_object *, const char *, const char *, ...))                                       \
    X(struct py_object *, PyObject_GetAttrString, (struct py_object *, const char *))              \
    X(int, PySequence_Contains, (struct py_object *, struct py_object *))                          \
    X(int, PySys_AddAuditHook, (py_audit_hook, void *))                                            \
    X(struct py_object *, PySys_GetObject, (const char *))                                         \
    X(int, PySys_SetObject, (const char *, struct py_object *))                                    \
    X(void *, PyThreadState_Get, (void))                                                           \
    X(struct py_object *, PyTuple_GetItem, (struct py_object *, ssize_t))                          \
    X(const char *, PyBytes_AsString, (struct py_object *))                                        \
    X(struct py_object *, PyUnicode_AsEncodedString,                                               \
      (struct py_object *, const char *, const char *))                                            \
    X(int, PyUnicode_CompareWithASCIIString, (struct py_object *, const char *))                   \
    X(struct py_object *, PyUnicode_DecodeFSDefault, (const char *))

struct taut_python_api {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */
#define MEMBER(type, name, parameters) type(*name) parameters;
    TAUT_PYTHON_FUNCTIONS(MEMBER)
#undef MEMBER
    struct py_object *(*PyFrame_GetCode)(struct py_object *); /* NULL in 3.8 */
    struct py_object *none, *method_descriptor_type;
};

extern struct taut_python_api taut_py __attribute__((visibility("hidden")));

/* Whether this process has a Python that can be measured. For one that cannot, it notes why. */
bool taut_python_find(void);

/* A borrowed reference. */
static inline struct py_object *taut_python_code_of(struct py_object *frame)
{
    enum { CODE_AT_IN_3_8 = 4 };

    if (!taut_py.PyFrame_GetCode)
        return ((struct py_object **)frame)[CODE_AT_IN_3_8];

    struct py_object *code = taut_py.PyFrame_GetCode(frame);

    taut_py.Py_DecRef(code);
    return code;
}

/* A new reference, or NULL with no exception set. `object` may be NULL. */
struct py_object *taut_python_attribute(struct py_object *object, const char *name);

static inline void taut_python_drop(struct py_object **object)
{
    taut_py.Py_DecRef(*object);
}

/* Declares a reference that is given up as the block ends. It may be NULL. */
#define PY_OWNED __attribute__((cleanup(taut_python_drop))) struct py_object *

#endif
