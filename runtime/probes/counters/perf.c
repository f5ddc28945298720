#include "runtime/probes/counters/perf.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/probes/perf_call.h"

/* A record is a header of 8 bytes, and a switch has one as the thread leaves and one as it returns.
 */
enum { RECORD_BITS = 3, SWITCH_BITS = 4 };

static struct perf_event_attr describe(const struct counter_event *event, unsigned domains)
{
    return (struct perf_event_attr){
        .type = event->type,
        .size = sizeof(struct perf_event_attr),
        .config = event->config,
        .exclude_user = !(domains & DOMAIN_USER),
        .exclude_kernel = !(domains & DOMAIN_KERNEL) && !event->needs_kernel,
        .exclude_hv = !(domains & DOMAIN_SUPERVISOR),
    };
}

int perf_open(const struct counter_event *event, unsigned domains, int leader)
{
    struct perf_event_attr description = describe(event, domains);

    description.read_format = PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED |
                              PERF_FORMAT_TOTAL_TIME_RUNNING |
                              (leader == PERF_ALONE ? 0 : PERF_FORMAT_GROUP);
    return taut_perf_event_open(&description, 0, leader < 0 ? -1 : leader);
}

const char *perf_reason(int error)
{
    switch (error) {
    case ENOENT:
    case ENODEV:
    case EINVAL:
    case EOPNOTSUPP:
        return "the processor, or the virtual machine, has no such event";
    case EACCES:
    case EPERM:
    case ENOSYS:
        return taut_perf_is_fatal() ? TAUT_PERF_IS_FATAL
                                    : "not allowed here; see kernel.perf_event_paranoid";
    case EMFILE:
        return "too few descriptors are left; see ulimit -n";
    case ENOMEM:
        return "no more memory may be locked; see ulimit -l";
    default:
        return strerror(error);
    }
}

static size_t ring_bytes(void)
{
    return 2 * (size_t)getpagesize();
}

bool odometer_open(struct odometer *odometer, const struct counter_event *event, unsigned domains)
{
    struct perf_event_attr description = describe(event, domains);

    /* The kernel never throttles a software event with this period. */
    description.sample_period = 1;
    odometer->bits = RECORD_BITS;
    /* Anyone may hear of their own switches this way, while counting them needs privilege. */
    if (perf_counts_switches(event)) {
        description = describe(
            &(struct counter_event){.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY},
            DOMAIN_USER);
        description.context_switch = 1;
        odometer->bits = SWITCH_BITS;
    }

    int fd = taut_perf_event_open(&description, 0, -1);

    if (fd < 0)
        return false;

    /* A ring that cannot be written to is overwritten, and never full. */
    void *page = mmap(NULL, ring_bytes(), PROT_READ, MAP_SHARED, fd, 0);

    close(fd);
    odometer->page = page == MAP_FAILED ? NULL : page;
    errno = ENOMEM;
    return odometer->page;
}

void odometer_close(struct odometer *odometer)
{
    if (odometer->page)
        munmap((void *)odometer->page, ring_bytes());
    odometer->page = NULL;
}
