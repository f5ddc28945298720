/* Getting into the interpreter and its threads, and sharing its one profiling hook. */
#include "runtime/probes/python/hooks.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/listeners.h"
#include "runtime/probes/python/calls.h"
#include "runtime/probes/python/early_hook.h"
#include "runtime/probes/symbols.h"

/* The profiler is among a thread state's first members, at a place that varies with the version. */
enum { SEARCHED_WORDS = 16 };

/* Python runs up to 32 pending calls at a time, so this outlasts some 30,000 steps of a hook. */
enum { MAX_LOOKS = 1 << 20 };

static struct {
    bool is_hooked;
    bool is_waiting;    /* for the program to start, to follow all of it */
    unsigned followers; /* while there are any, new threads are followed too */
    size_t profiler_at; /* in words; 0 if it is not known */
    const struct py_method *real_setter;
    struct py_method setter; /* in the place of sys.setprofile */
    py_profiler outgoing;    /* the main thread's, which is about to be replaced */
    unsigned looks_left;     /* for its successor; 0 if no call is pending */
} python;

static __thread struct {
    bool is_followed, is_installing;
    bool is_other_new; /* it has had no event yet, and replaced none of the program's */
    py_profiler other; /* the program's own, which gets each event too */
} self __attribute__((tls_model("initial-exec")));

static py_profiler *thread_state(void)
{
    return taut_py.PyThreadState_Get();
}

static void install(py_profiler profiler)
{
    self.is_installing = true;
    taut_py.PyEval_SetProfile(profiler, NULL);
    self.is_installing = false;
    self.is_followed = profiler != NULL;
    for (size_t i = 1; profiler && !python.profiler_at && i < SEARCHED_WORDS; i++)
        if (thread_state()[i] == profiler)
            python.profiler_at = i;
}

static int tell_both(struct py_object *own, struct py_object *frame, int event,
                     struct py_object *argument)
{
    /* Alone, the other would not see the return of the call that set it. */
    bool is_hidden = self.is_other_new && event == PY_C_RETURN &&
                     ((const struct py_builtin *)argument)->method == &python.setter;

    self.is_other_new = false;

    int result = is_hidden ? 0 : self.other(own, frame, event, argument);

    /* A call that the other refuses is not made. */
    if (result == 0 || (event != PY_CALL && event != PY_C_CALL))
        taut_python_event(own, frame, event, argument);
    return result;
}

/* Runs just after the program has set or cleared its profiler, whose object stays in place. */
static void share_hook(void)
{
    py_profiler *profiler = thread_state() + python.profiler_at;

    if (!self.is_followed || *profiler == tell_both || *profiler == taut_python_event)
        return;
    taut_python_leave_builtin();
    self.other = *profiler;
    if (self.other)
        *profiler = tell_both;
    else
        install(taut_python_event);
}

static struct py_object *set_profiler(struct py_object *module, struct py_object *function)
{
    bool was_alone = thread_state()[python.profiler_at] == taut_python_event;

    self.is_installing = true;

    struct py_object *result = python.real_setter->function(module, function);

    self.is_installing = false;
    if (result) {
        self.is_other_new = was_alone && function != taut_py.none;
        share_hook();
    }
    return result;
}

/* An audit hook runs before the profiler is set, and a pending call only after its first event. */
static void replace_setter(void)
{
    struct py_object *object = taut_py.PySys_GetObject("setprofile");
    const struct py_builtin *real = (const struct py_builtin *)object;

    if (python.real_setter || !python.profiler_at || !object ||
        object->type != taut_py.PySys_GetObject("getprofile")->type ||
        real->method->flags != PY_METH_O)
        return;
    python.real_setter = real->method;
    python.setter = *real->method;
    python.setter.function = set_profiler;

    PY_OWNED module_name = taut_python_attribute(object, "__module__");
    PY_OWNED ours = taut_py.PyCFunction_NewEx(&python.setter, real->self, module_name);

    if (!ours || taut_py.PySys_SetObject("setprofile", ours) != 0)
        taut_py.PyErr_Clear();
}

static void note_other_profiler(void)
{
    taut_process_note("some of Python's functions are not recorded: the program's own profiler "
                      "took their thread");
}

/* An audit hook that is written in Python runs pending calls too, before the profiler is set. */
static int await_profiler(void *unused)
{
    (void)unused;
    if (self.is_followed && thread_state()[python.profiler_at] == python.outgoing) {
        if (--python.looks_left && taut_py.Py_AddPendingCall(await_profiler, NULL) == 0)
            return 0;
        taut_process_note("some of Python's functions may not be recorded: an audit hook held up "
                          "or refused the program's own profiler");
    }
    python.looks_left = 0;
    share_hook();
    return 0;
}

/* Only the main thread runs pending calls. */
static void on_other_profiler(void)
{
    if (python.profiler_at && syscall(SYS_gettid) == getpid() &&
        (python.looks_left || taut_py.Py_AddPendingCall(await_profiler, NULL) == 0)) {
        python.outgoing = thread_state()[python.profiler_at];
        python.looks_left = MAX_LOOKS;
        return;
    }
    self.is_followed = false;
    taut_python_leave_all();
    note_other_profiler();
}

static bool follow(void)
{
    PY_OWNED other = taut_py.PyObject_CallMethod(
        taut_py.PyDict_GetItemString(taut_py.PyImport_GetModuleDict(), "sys"), "getprofile", NULL);

    if (other != taut_py.none) {
        taut_py.PyErr_Clear();
        note_other_profiler();
        return false;
    }
    install(taut_python_event);
    replace_setter();
    python.followers++;
    return true;
}

/* A new thread's first profiler, called with the frame of its `run`. */
static struct py_object *begin_thread(struct py_object *unused, struct py_object *arguments)
{
    struct py_object *frame = taut_py.PyTuple_GetItem(arguments, 0);

    (void)unused;
    if (!frame)
        return NULL;
    install(python.followers ? taut_python_event : NULL);
    if (python.followers)
        taut_python_event(NULL, frame, PY_CALL, NULL);
    return taut_py.Py_BuildValue("");
}

/* Not sooner: importing `threading` ourselves would change what the program's imports find. */
void taut_python_before_thread(void)
{
    static struct py_method method = {"taut", begin_thread, PY_METH_VARARGS, NULL};
    struct py_object *threading =
        taut_py.PyDict_GetItemString(taut_py.PyImport_GetModuleDict(), "threading");
    PY_OWNED hook = taut_python_attribute(threading, "_profile_hook");

    if (hook == taut_py.none) {
        taut_py.Py_DecRef(taut_py.PyObject_CallMethod(
            threading, "setprofile", "N", taut_py.PyCFunction_NewEx(&method, NULL, NULL)));
        taut_py.PyErr_Clear();
    } else if (hook && !(hook->type == taut_py.PySys_GetObject("getprofile")->type &&
                         ((struct py_builtin *)hook)->method == &method)) {
        note_other_profiler();
    }
}

/* Last on the path, and only when asked for, so that the user's own of these names wins. */
static void on_import(struct py_object *name)
{
    char folder[PATH_MAX];

    if (taut_py.PyUnicode_CompareWithASCIIString(name, "pytau") != 0 &&
        taut_py.PyUnicode_CompareWithASCIIString(name, "tau") != 0)
        return;
    taut_path_beside("python", folder);

    struct py_object *path = taut_py.PySys_GetObject("path");
    PY_OWNED item = taut_py.PyUnicode_DecodeFSDefault(folder);

    if (path && item && taut_py.PySequence_Contains(path, item) == 0)
        taut_py.PyList_Append(path, item);
    taut_py.PyErr_Clear();
}

/* An embedded interpreter has no event for it, but runs code from outside any frame. */
static bool is_start(const char *event)
{
    return strncmp(event, "cpython.run_", strlen("cpython.run_")) == 0 ||
           (strcmp(event, "exec") == 0 && taut_py.Py_IsInitialized() && !taut_py.PyEval_GetFrame());
}

static int audit(const char *event, struct py_object *arguments, void *unused)
{
    (void)unused;
    if (strcmp(event, "cpython._PySys_ClearAuditHooks") == 0) {
        taut_python_spare_early_hook();
    } else if (python.is_waiting) {
        python.is_waiting = !is_start(event);
        if (!python.is_waiting)
            follow();
    } else if (strcmp(event, "sys.setprofile") == 0) {
        if (self.is_followed && !self.is_installing)
            on_other_profiler();
    } else if (strcmp(event, "import") == 0) {
        struct py_object *name = taut_py.PyTuple_GetItem(arguments, 0);

        if (name && name->type == taut_py.PySys_GetObject("version")->type)
            on_import(name);
    }
    return 0;
}

static void begin(void)
{
    if (python.is_hooked || !taut_setting_number(taut_process.settings.flat, "python") ||
        !taut_python_find() || taut_py.Py_IsInitialized())
        return;
    python.is_waiting = python.is_hooked = taut_python_add_early_hook(audit);
}

static struct taut_listener listener = {.process_begins = begin};
TAUT_LISTEN(listener)

int taut_python_start(void)
{
    if (self.is_followed || !taut_process_start())
        return false;
    if (!python.is_hooked && taut_python_find())
        python.is_hooked = taut_py.PySys_AddAuditHook(audit, NULL) == 0;
    return python.is_hooked && follow();
}

void taut_python_stop(void)
{
    py_profiler *profiler = thread_state() + python.profiler_at;

    python.followers--;
    if (*profiler == tell_both)
        *profiler = self.other;
    else if (self.is_followed)
        install(NULL);
    self.is_followed = false;
    taut_python_leave_all();
}
