/* Applies the select files to a function, by its symbol and its source file. */
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

#include "runtime/core/process.h"
#include "runtime/probes/functions/module/object_file.h"
#include "runtime/probes/functions/selection.h"
#include "runtime/probes/marks/demangler.h"
#include "runtime/record/select_file.h"

struct object {
    char *path;
    struct object_file *file;
    struct taut_selection *linked;
    struct object *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct object *objects;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void guard_forks(void)
{
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

static const struct taut_selection *experiment_selection(const char *path)
{
    static struct taut_selection *selection;
    static bool is_read;
    struct taut_select_problem problem;

    if (is_read || !*path)
        return selection;
    is_read = true;

    char *text = taut_select_file_read(path, &problem);

    selection = text ? taut_selection_parse(text, &problem) : NULL;
    if (!selection)
        taut_process_note("the select file %s is not applied: %s", path, problem.text);
    free(text);
    return selection;
}

static struct object *object_of(const struct taut_function_query *query)
{
    struct object *object = objects;

    while (object && strcmp(object->path, query->object) != 0)
        object = object->next;
    if (object || !(object = malloc(sizeof *object)))
        return object;
    *object = (struct object){.path = strdup(query->object), .next = objects};
    if (!object->path) {
        free(object);
        return NULL;
    }
    object->file = object_file_open(query->object);
    if (query->linked)
        object->linked = taut_selection_parse(query->linked, &(struct taut_select_problem){0});
    return objects = object;
}

/* To be freed; NULL if it is not known. The compiler's copies are named like "solve.part.0". */
static char *name_of(const char *symbol)
{
    char *plain = symbol ? strndup(symbol, strcspn(symbol, ".")) : NULL;
    char *readable = plain && strncmp(plain, "_Z", 2) == 0 ? taut_demangle(plain) : NULL;

    if (!readable)
        return plain;
    free(plain);
    return readable;
}

static bool keeps(const struct taut_selection *selection, const char *name, const char *source)
{
    if (!selection)
        return true;
    if (selection->has_routines && !name)
        taut_process_note("the select file is not applied to functions whose symbols are stripped");
    else if (selection->has_files && !source)
        taut_process_note("the select file's lists of files are not applied to code without -g");
    return (!name || taut_selection_keeps_routine(selection, name)) &&
           (!source || taut_selection_keeps_file(selection, source));
}

static _Unwind_Reason_Code look_for_signal(struct _Unwind_Context *frame, void *is_interrupted)
{
    _Unwind_GetIPInfo(frame, is_interrupted);
    return *(int *)is_interrupted ? _URC_END_OF_STACK : _URC_NO_REASON;
}

bool taut_function_is_kept(const struct taut_function_query *query)
{
    uint64_t address = query->address - query->bias;
    int is_in_handler = 0;

    /* What follows allocates, and a signal may have interrupted malloc. */
    _Unwind_Backtrace(look_for_signal, &is_in_handler);
    if (is_in_handler)
        return true;
    take_lock();

    struct object *object = object_of(query);
    struct object_file *file = object ? object->file : NULL;
    const struct taut_selection *linked = object ? object->linked : NULL;
    const struct taut_selection *chosen = experiment_selection(query->select_file);
    bool needs_source = (linked && linked->has_files) || (chosen && chosen->has_files);
    const char *source = needs_source ? object_file_source(file, address) : NULL;

    /* Demangling may need the loader's lock, whose holder may be waiting for ours. */
    drop_lock();

    char *name = name_of(object_file_symbol(file, address));
    bool is_kept = keeps(linked, name, source) && keeps(chosen, name, source);

    free(name);
    return is_kept;
}
