/*
 * The wrappers of OpenCL's functions. They have the versions that the loaders give their own, so
 * they make no OpenCL seem present, and a driver's references to its own functions pass them by.
 */
#include "runtime/probes/opencl/calls.h"

#include <dlfcn.h>

#include "runtime/core/names.h"
#include "runtime/probes/opencl/commands.h"
#include "runtime/probes/opencl/functions.h"
#include "runtime/probes/symbols.h"
#include "runtime/probes/threads/versioned.h"

struct function {
    const char *name;
    void *wrapper;
    taut_opencl_stand_in *stand_in;

    /* For one that enqueues work. Its first argument is the queue, and its last the event. */
    const char *work; /* the work's name, if not its kernel's or its kind's */
    enum taut_kind kind;
    bool gives_pointer;                 /* and so has its status after the event */
    uint8_t blocking, size, box, image; /* which arguments these are; 0 for none */

    uint8_t count; /* of its arguments */
    bool is_query; /* it is not recorded */
    bool collects; /* work has finished when it returns, or soon cannot be asked about */
};

#define AS_NUMBER(name, ...) NUMBER_##name,
enum { OPENCL_FUNCTIONS(AS_NUMBER) FUNCTION_COUNT };

static const struct function functions[FUNCTION_COUNT];

static struct {
    void *_Atomic real;
    _Atomic uint32_t region;
} found[FUNCTION_COUNT];

static bool is_wanted(void)
{
    static _Atomic enum { UNKNOWN, YES, NO } answer;

    if (taut_unlikely(answer == UNKNOWN))
        answer = taut_device_is_wanted(true) ? YES : NO;
    return answer == YES;
}

/* A process may hold several loaders, each private to a plug-in. */
static void *find_real(const char *name, const void *caller)
{
    TAUT_AS_GUEST;

    return taut_symbol_meant_by(caller, name);
}

static uint32_t kernel_region(word kernel)
{
    char name[1024];
    size_t size = 0;

    if (taut_opencl_driver.kernel_info(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, &size) !=
            CL_SUCCESS ||
        size < 2)
        return 0;
    return taut_name(TAUT_GROUP_KERNEL, name);
}

static uint32_t work_region(const struct function *function, const word *arguments)
{
    bool is_kernel = function->kind == TAUT_KIND_KERNEL;

    if (function->work)
        return taut_name(is_kernel ? TAUT_GROUP_KERNEL : TAUT_GROUP_COPY, function->work);
    return is_kernel ? kernel_region(arguments[1]) : 0;
}

static uint64_t bytes_of(const struct function *function, const word *arguments)
{
    const size_t *box = function->box ? (const size_t *)arguments[function->box] : NULL;
    size_t element = 1;

    if (function->image)
        taut_opencl_driver.image_info(arguments[function->image], CL_IMAGE_ELEMENT_SIZE,
                                      sizeof element, &element, NULL);
    return box              ? box[0] * box[1] * box[2] * element
           : function->size ? arguments[function->size]
                            : 0;
}

static word enqueue(const struct function *function, uint32_t region, void *real, word *arguments,
                    const uint64_t *return_slot)
{
    struct taut_opencl_queue *queue = taut_opencl_queue_find(arguments[0]);
    word *event_argument = &arguments[function->count - 1 - function->gives_pointer];
    const word *programs_event = (const word *)*event_argument;
    struct taut_opencl_command command = {.work.kind = function->kind};
    struct taut_call call;

    if (queue && !programs_event)
        *event_argument = (word)&command.event;

    /* Inside another call, as in a callback, the work is still recorded. */
    bool is_timed = taut_launch_enter(&call, return_slot, region, *return_slot);

    command.reading.before = is_timed ? call.start : taut_clock_ticks();

    word result = taut_opencl_call(real, arguments);
    bool is_kept = queue && (function->gives_pointer ? result != 0 : (int32_t)result == CL_SUCCESS);

    if (is_kept) {
        if (programs_event)
            taut_opencl_driver.retain_event(command.event = *programs_event);
        command.work.region = work_region(function, arguments);
        command.work.bytes = bytes_of(function, arguments);
        command.work.queue = queue->number;
        command.work.launch = is_timed ? taut_launch_new() : 0;
    }
    if (is_timed)
        taut_launch_leave(&call, return_slot, command.work.launch);
    command.reading.after = is_timed ? call.end : taut_clock_ticks();
    if (is_kept)
        taut_opencl_command_add(queue, &command);
    return result;
}

static word measure(const struct function *function, uint32_t region, void *real, word *arguments,
                    const uint64_t *return_slot)
{
    struct taut_call call;
    bool is_timed = taut_leaf_enter(&call, return_slot,
                                    (struct taut_leaf){.region = region, .site = *return_slot});
    word result = function->stand_in ? function->stand_in(real, arguments)
                                     : taut_opencl_call(real, arguments);

    if (is_timed)
        taut_leaf_leave(&call, return_slot, 0, 0);
    return result;
}

static word wrap(unsigned number, word *arguments, const uint64_t *return_slot)
{
    const struct function *function = &functions[number];
    void *real = found[number].real;

    if (taut_unlikely(!real))
        found[number].real = real = find_real(function->name, (void *)*return_slot);
    if (!real)
        return (word)CL_INVALID_OPERATION;
    if (!is_wanted())
        return taut_opencl_call(real, arguments);
    if (function->is_query)
        return function->stand_in(real, arguments);

    uint32_t region = found[number].region;

    if (taut_unlikely(!region))
        found[number].region = region = taut_name("opencl", function->name);

    word result =
        (function->kind ? enqueue : measure)(function, region, real, arguments, return_slot);

    if (function->collects || (function->blocking && (uint32_t)arguments[function->blocking]))
        taut_opencl_collect();
    return result;
}

#define WORDS_1(type) type a0
#define WORDS_2(type) WORDS_1(type), type a1
#define WORDS_3(type) WORDS_2(type), type a2
#define WORDS_4(type) WORDS_3(type), type a3
#define WORDS_5(type) WORDS_4(type), type a4
#define WORDS_6(type) WORDS_5(type), type a5
#define WORDS_7(type) WORDS_6(type), type a6
#define WORDS_8(type) WORDS_7(type), type a7
#define WORDS_9(type) WORDS_8(type), type a8
#define WORDS_10(type) WORDS_9(type), type a9
#define WORDS_11(type) WORDS_10(type), type a10
#define WORDS_12(type) WORDS_11(type), type a11
#define WORDS_13(type) WORDS_12(type), type a12
#define WORDS_14(type) WORDS_13(type), type a13

#define AS_WRAPPER(name, version, count, ...)                                                      \
    TAUT_VERSIONED(word, name, "OPENCL_" version)(WORDS_##count(word))                             \
    {                                                                                              \
        return wrap(NUMBER_##name, (word[MAX_WORDS]){WORDS_##count()}, TAUT_RETURN_SLOT);          \
    }
OPENCL_FUNCTIONS(AS_WRAPPER)

#define AS_ROW(name, version, words, ...)                                                          \
    {#name, taut_versioned_##name, .count = (words), __VA_ARGS__},
static const struct function functions[FUNCTION_COUNT] = {OPENCL_FUNCTIONS(AS_ROW)};

/* FUNCTION_COUNT if it is none of them. */
static unsigned number_of(const char *name)
{
    unsigned number = 0;

    while (number < FUNCTION_COUNT && strcmp(functions[number].name, name) != 0)
        number++;
    return number;
}

/* What the default scope holds depends on the caller, but for what is global. */
bool taut_opencl_takes(void *handle, const char *name)
{
    return name[0] == 'c' && name[1] == 'l' && name[2] >= 'A' && name[2] <= 'Z' &&
           handle != RTLD_NEXT && number_of(name) < FUNCTION_COUNT &&
           (handle != RTLD_DEFAULT || taut_dlsym(handle, name)) && is_wanted();
}

void *taut_opencl_dlsym(void *handle, const char *name)
{
    unsigned number = number_of(name);
    void *theirs = taut_dlsym(handle, name), *known = NULL;

    if (!theirs ||
        (!atomic_compare_exchange_strong(&found[number].real, &known, theirs) && known != theirs))
        return theirs;
    taut_library_of(theirs);
    dlerror();
    return functions[number].wrapper;
}
