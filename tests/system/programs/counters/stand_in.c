/*
 * For LD_AUDIT, which reaches every copy of a library: a processor on which each of its events is
 * the kernel's count of page faults, and no two cache events fit in a group. The raw event
 * `rabc` has a counter only on processor 0, as if it took turns.
 */
#include <link.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>

typedef long (*system_call)(long number, ...);

/* Each copy of the C library has an errno of its own; Taut's is in the first. */
static system_call real;

static long pretend(long number, ...)
{
    long words[6];
    va_list arguments;
    struct perf_event_attr event = {0};

    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_perf_event_open) {
        memcpy(&event, (void *)words[0], PERF_ATTR_SIZE_VER0);
        if (event.type == PERF_TYPE_RAW && event.config == 0xabc)
            words[2] = 0;
        if (event.type == PERF_TYPE_HW_CACHE && (int)words[3] >= 0)
            event.type = PERF_TYPE_MAX - 1; /* a breakpoint on nothing, which is refused */
        else if (event.type != PERF_TYPE_SOFTWARE)
            event.type = PERF_TYPE_SOFTWARE, event.config = PERF_COUNT_SW_PAGE_FAULTS;
        else
            return real(number, words[0], words[1], words[2], words[3], words[4]);
        event.size = sizeof event;
        words[0] = (long)&event;
    }
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

unsigned la_version(unsigned version)
{
    return version;
}

unsigned la_objopen(struct link_map *map, Lmid_t space, uintptr_t *cookie)
{
    (void)map, (void)space, (void)cookie;
    return LA_FLG_BINDTO | LA_FLG_BINDFROM;
}

uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned index, uintptr_t *from, uintptr_t *to,
                       unsigned *flags, const char *name)
{
    (void)index, (void)from, (void)to, (void)flags;
    if (strcmp(name, "syscall") != 0)
        return symbol->st_value;
    real = real ? real : (system_call)symbol->st_value;
    return (uintptr_t)pretend;
}
