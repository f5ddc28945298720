#include "runtime/probes/counters/group.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A higher one would only make the kernel's table of descriptors large. */
enum { HIGHEST_FLOOR = 3072 };

/* Moves `fd` out of the program's way, into a quarter of the numbers that it may use. */
static int park(int fd)
{
    struct rlimit limit = {0};

    getrlimit(RLIMIT_NOFILE, &limit);

    rlim_t share = limit.rlim_cur / 4;
    rlim_t floor = 3 * share < HIGHEST_FLOOR ? 3 * share : HIGHEST_FLOOR;
    int parked = fcntl(fd, F_DUPFD_CLOEXEC, (int)floor);

    close(fd);
    if (parked >= 0 && (rlim_t)parked < floor + share)
        return parked;
    if (parked >= 0)
        close(parked);
    errno = EMFILE;
    return -1;
}

static bool has_leader(const struct event_group *group)
{
    uint64_t id;

    return group->size > 0 && ioctl(group->leader, PERF_EVENT_IOC_ID, &id) == 0 && id == group->id;
}

#if defined(__x86_64__)

static bool may_read_directly(const struct perf_event_mmap_page *page)
{
    return page->cap_user_rdpmc;
}

/* As linux/perf_event.h describes it. False if the event has no register at the moment. */
static bool read_directly(const volatile struct perf_event_mmap_page *page,
                          struct perf_reading *reading)
{
    uint32_t version;

    do {
        version = page->lock;
        atomic_signal_fence(memory_order_seq_cst);

        uint32_t index = page->index;
        unsigned spare_bits = 64 - page->pmc_width;

        /* The page's times are stale, which matters once they differ. */
        if (!page->cap_user_rdpmc || !index || page->time_enabled != page->time_running)
            return false;

        int64_t low = (int64_t)(__builtin_ia32_rdpmc((int)index - 1) << spare_bits) >> spare_bits;

        *reading = (struct perf_reading){(uint64_t)(page->offset + low), page->time_enabled,
                                         page->time_running};
        atomic_signal_fence(memory_order_seq_cst);
    } while (page->lock != version);
    return true;
}

#else

static bool may_read_directly(const struct perf_event_mmap_page *page)
{
    (void)page;
    return false;
}

static bool read_directly(const struct perf_event_mmap_page *page, struct perf_reading *reading)
{
    (void)reading;
    return may_read_directly(page);
}

#endif

bool group_add(struct event_group *group, const struct counter_event *event, unsigned domains,
               unsigned counter, bool is_last)
{
    bool is_leader = group->size == 0;
    int fd = perf_open(event, domains,
                       !is_leader ? group->leader
                       : is_last  ? PERF_ALONE
                                  : PERF_LEADS);

    if (fd < 0 || (is_leader && (fd = park(fd)) < 0))
        return false;

    void *page = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, fd, 0);

    /* A leader can do without its page. */
    if (is_leader) {
        *group = (struct event_group){.leader = fd, .is_alone = is_last, .is_direct = true};
        ioctl(fd, PERF_EVENT_IOC_ID, &group->id);
    } else {
        close(fd);
        errno = ENOMEM;
        if (page == MAP_FAILED)
            return false;
        /* An event that joins a running group may otherwise wait for the next context switch. */
        ioctl(group->leader, PERF_EVENT_IOC_DISABLE, 0);
        ioctl(group->leader, PERF_EVENT_IOC_ENABLE, 0);
    }
    group->is_direct &= page != MAP_FAILED && may_read_directly(page);
    group->pages[group->size] = page == MAP_FAILED ? NULL : page;
    group->counters[group->size++] = (uint8_t)counter;
    return true;
}

bool group_read_registers(const struct event_group *group, struct perf_reading *readings)
{
    unsigned done = 0;

    while (group->is_direct && done < group->size &&
           read_directly(group->pages[done], &readings[done]))
        done++;
    return done == group->size;
}

bool group_read(const struct event_group *group, bool needs_check, struct perf_reading *readings)
{
    union {
        struct perf_lone_values lone;
        struct perf_group_values all;
    } values;
    size_t size = group->is_alone ? sizeof values.lone
                                  : offsetof(struct perf_group_values, events) +
                                        group->size * sizeof *values.all.events;

    /* Not by read(), which the I/O probe may stand in front of. */
    if ((needs_check && !has_leader(group)) ||
        syscall(SYS_read, group->leader, &values, size) != (long)size ||
        (group->is_alone ? values.lone.id : values.all.events[0].id) != group->id)
        return false;
    for (unsigned i = 0; i < group->size; i++)
        readings[i] =
            (struct perf_reading){group->is_alone ? values.lone.count : values.all.events[i].count,
                                  values.all.enabled_ns, values.all.running_ns};
    return true;
}

void group_close_leader(const struct event_group *group)
{
    if (has_leader(group))
        close(group->leader);
}

void group_close(struct event_group *group)
{
    group_close_leader(group);
    for (unsigned i = 0; i < group->size; i++)
        if (group->pages[i])
            munmap(group->pages[i], (size_t)getpagesize());
    group->size = 0;
}
