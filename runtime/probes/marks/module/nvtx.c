/* An NVTX tool. Handles of domains and of registered strings are those of marks. */
#include <stdio.h>
#include <wchar.h>

#include "runtime/probes/marks/module/ranges.h"

/* From here to `struct callbacks` is NVTX's binary interface. */
enum { MESSAGE_ASCII = 1, MESSAGE_WIDE, MESSAGE_REGISTERED };
enum { TABLE_CALLBACKS = 1, MODULE_CORE = 1, MODULE_DOMAINS = 5 };

/* What a push or a pop returns with no tool, and so with this one. */
enum { NO_TRACKING = -2 };

struct attributes {
    uint16_t version, size;
    uint32_t category, color_type, color, payload_type, reserved;
    uint64_t payload;
    int32_t message_type;
    const void *message;
};

typedef void (*callback)(void);

struct callbacks {
    size_t size;
    int (*get_table)(int module, callback ***table, unsigned *size);
};

enum { NAME_BYTES = 1024 };

#define ASCII(text) (&(struct attributes){.message_type = MESSAGE_ASCII, .message = (text)})
#define WIDE(text) (&(struct attributes){.message_type = MESSAGE_WIDE, .message = (text)})

/* In UTF-8, whatever the locale. */
static const char *narrow(const wchar_t *wide, char text[NAME_BYTES])
{
    char *out = text;

    for (; *wide && out + 5 < text + NAME_BYTES; wide++) {
        uint32_t point = (uint32_t)*wide;
        int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);

        *out++ = (char)((more ? 0xff80 >> more : 0) | point >> 6 * more);
        while (more-- > 0)
            *out++ = (char)(0x80 | (point >> 6 * more & 0x3f));
    }
    *out = '\0';
    return text;
}

static const char *text_of(const struct attributes *event, char text[NAME_BYTES])
{
    switch (event && event->message ? event->message_type : 0) {
    case MESSAGE_ASCII:
        return event->message;
    case MESSAGE_WIDE:
        return narrow(event->message, text);
    case MESSAGE_REGISTERED:
        return taut_mark_text((taut_handle)(uintptr_t)event->message);
    default:
        return "(unnamed NVTX range)";
    }
}

static taut_handle handle_of(int kind, uintptr_t domain, const struct attributes *event)
{
    char buffer[NAME_BYTES], whole[2 * NAME_BYTES];
    const char *text = text_of(event, buffer);

    if (!domain)
        return taut_mark_name(kind, text, strlen(text));
    snprintf(whole, sizeof whole, "%s: %s", taut_mark_text((taut_handle)domain), text);
    return kind == TAUT_MARK_NVTX ? taut_mark_variant((taut_handle)domain, "%s", whole)
                                  : taut_mark_name(kind, whole, strlen(whole));
}

static void mark_in(uintptr_t domain, const struct attributes *event)
{
    mark_moment(handle_of(TAUT_MARK_NVTX, domain, event));
}

static uint64_t start_in(uintptr_t domain, const struct attributes *event)
{
    return range_begin(handle_of(TAUT_MARK_DURATION, domain, event));
}

static void end_in(uintptr_t domain, uint64_t range)
{
    (void)domain;
    range_end(range);
}

static int push_in(uintptr_t domain, const struct attributes *event)
{
    taut_mark_enter(handle_of(TAUT_MARK_NVTX, domain, event));
    return NO_TRACKING;
}

static int pop_in(uintptr_t domain)
{
    taut_mark_pop(TAUT_MARK_NVTX, (taut_handle)domain);
    return NO_TRACKING;
}

static int pop(void)
{
    return pop_in(0);
}

/* The default domain's calls each take an event, a string or a wide string. */
#define THREE_WAYS(type, name)                                                                     \
    static type name##_event(const struct attributes *event)                                       \
    {                                                                                              \
        return name##_in(0, event);                                                                \
    }                                                                                              \
    static type name##_ascii(const char *text)                                                     \
    {                                                                                              \
        return name##_in(0, ASCII(text));                                                          \
    }                                                                                              \
    static type name##_wide(const wchar_t *text)                                                   \
    {                                                                                              \
        return name##_in(0, WIDE(text));                                                           \
    }

THREE_WAYS(void, mark)
THREE_WAYS(uint64_t, start)
THREE_WAYS(int, push)

static uintptr_t name_ascii(const char *text)
{
    return handle_of(TAUT_MARK_NVTX, 0, ASCII(text));
}

static uintptr_t name_wide(const wchar_t *text)
{
    return handle_of(TAUT_MARK_NVTX, 0, WIDE(text));
}

static uintptr_t register_ascii(uintptr_t domain, const char *text)
{
    (void)domain;
    return name_ascii(text);
}

static uintptr_t register_wide(uintptr_t domain, const wchar_t *text)
{
    (void)domain;
    return name_wide(text);
}

/* By NVTX's numbers, which start at 1. */
static const callback core[] = {
    [1] = (callback)mark_event, (callback)mark_ascii, (callback)mark_wide, (callback)start_event,
    (callback)start_ascii,      (callback)start_wide, (callback)range_end, (callback)push_event,
    (callback)push_ascii,       (callback)push_wide,  (callback)pop,
};
static const callback domains[] = {
    [1] = (callback)mark_in, (callback)start_in,   (callback)end_in,
    (callback)push_in,       (callback)pop_in,     [10] = (callback)register_ascii,
    (callback)register_wide, (callback)name_ascii, (callback)name_wide,
};

static void fill(const struct callbacks *nvtx, int module, const callback *ours, unsigned count)
{
    callback **table = NULL;
    unsigned size = 0;

    if (!nvtx->get_table(module, &table, &size))
        return;
    for (unsigned i = 0; i < count && i < size; i++)
        if (ours[i] && table[i])
            *table[i] = ours[i];
}

/* Called by each library of the program that has NVTX in it. */
TAUT_EXPORT int InitializeInjectionNvtx2(const void *(*get_export_table)(uint32_t id))
{
    const struct callbacks *nvtx = get_export_table(TABLE_CALLBACKS);

    if (!nvtx)
        return 0;
    fill(nvtx, MODULE_CORE, core, sizeof core / sizeof *core);
    fill(nvtx, MODULE_DOMAINS, domains, sizeof domains / sizeof *domains);
    return 1;
}
