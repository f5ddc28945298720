/*
 * The latest readings are in a file that the node's processes share, so whoever takes a rise takes
 * it from all the others. One of them keeps at it, and another takes over when that one has gone or
 * is far less busy.
 */
#include "runtime/probes/counters/energy.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/core/names.h"
#include "runtime/core/ticker.h"
#include "runtime/core/value.h"
#include "runtime/probes/counters/energy_zones.h"
#include "runtime/record/apart.h"
#include "runtime/record/mapping.h"

enum {
    READINGS_APART = 200, /* this fraction of the run so far */
    LONGEST_NS = 1000 * 1000 * 1000,
    PERIODS_OF_GRACE = 3,
    STANDING_TO_TAKE_OVER = 4, /* times the keeper's */
    LOCK_TRIES = 200,
    LOCK_WAIT_NS = 1000 * 1000,
};

struct ledger {
    uint64_t keeper; /* a process's id, or 0 */
    uint64_t keeper_standing, members;
    uint64_t read_ns, overdue_ns;
    uint64_t latest[MAX_ENERGY_ZONES];
};

static struct {
    struct energy_zones zones;
    uint64_t member;  /* this process's id once it has joined, so not a forked child's */
    uint64_t used_uj; /* what it has taken */
    char path[PATH_MAX];
} energy;

static void tick(struct taut_thread *readings, bool is_last);

static struct taut_ticker ticker = {.tick = tick, .needs_thread = true};

/* Returns a locked descriptor, or -1. It gives up, since the lock's holder may be stopped. */
static int open_ledger(struct ledger *ledger, int flags, int tries)
{
    while (tries-- > 0) {
        int fd = open(energy.path, O_RDWR | O_NOFOLLOW | O_CLOEXEC | flags, 0600);
        struct stat status;

        if (fd < 0)
            return -1;
        if (flock(fd, LOCK_EX | LOCK_NB) == 0 && fstat(fd, &status) == 0 && status.st_nlink > 0) {
            if (pread(fd, ledger, sizeof *ledger, 0) != sizeof *ledger) {
                *ledger = (struct ledger){0};
                for (int i = 0; i < MAX_ENERGY_ZONES; i++)
                    ledger->latest[i] = ENERGY_UNKNOWN;
            }
            return fd;
        }
        close(fd);
        if (tries > 0)
            nanosleep(&(struct timespec){0, LOCK_WAIT_NS}, NULL);
    }
    errno = EBUSY;
    return -1;
}

static bool close_ledger(int fd, const struct ledger *ledger)
{
    bool is_stored = ledger->members ? taut_check_file_size(sizeof *ledger) == 0 &&
                                           pwrite(fd, ledger, sizeof *ledger, 0) == sizeof *ledger
                                     : unlink(energy.path) == 0;

    flock(fd, LOCK_UN); /* a child that was forked meanwhile has the file open too */
    close(fd);
    return is_stored;
}

static uint32_t counter_name(const char *group, const char *name, const char *unit)
{
    return taut_name_at(group, name, strlen(name), unit, 0);
}

static void record(struct taut_thread *readings, uint64_t rise_uj, uint64_t span_ns)
{
    uint32_t name = counter_name(TAUT_GROUP_TOTAL, "ENERGY", TAUT_UNIT_JOULES);
    struct taut_counters *counters = taut_tally_entry(readings, TAUT_KIND_METER, name, 0, 0);

    energy.used_uj += rise_uj;
    if (counters)
        counters->meter.total = energy.used_uj;
    taut_value_put(readings, name, (double)energy.used_uj / 1e6, TAUT_NOW);
    if (span_ns >= energy.zones.least_period_ns / 2)
        taut_value_put(readings, counter_name(TAUT_GROUP_VALUE, "node power", "W"),
                       1e3 * (double)rise_uj / (double)span_ns, TAUT_NOW);
}

/* The reports leave out launchers and scripts, and with them their readings of power. */
static uint64_t own_standing(void)
{
    return taut_process.block.flags & TAUT_PROCESS_MPI ? UINT64_MAX
                                                       : taut_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

static void take_turn(struct taut_thread *readings, bool is_last)
{
    uint64_t now = taut_clock_ns(CLOCK_MONOTONIC), least = energy.zones.least_period_ns;
    uint64_t apart = (now - taut_process.block.started.monotonic_ns) / READINGS_APART;
    struct ledger ledger;
    int fd =
        energy.member == taut_process.id ? open_ledger(&ledger, 0, is_last ? LOCK_TRIES : 1) : -1;

    taut_ticker_pace(&ticker, apart, least, LONGEST_NS);
    if (fd < 0)
        return;

    uint64_t standing = own_standing();
    bool is_keeper = !ledger.keeper || ledger.keeper == energy.member || now > ledger.overdue_ns ||
                     standing / STANDING_TO_TAKE_OVER > ledger.keeper_standing;
    uint64_t span_ns = now > ledger.read_ns ? now - ledger.read_ns : 0, rise_uj = 0;

    if (is_keeper) {
        rise_uj = energy_zones_advance(&energy.zones, ledger.latest);
        ledger.keeper = is_last ? 0 : energy.member;
        ledger.keeper_standing = standing;
        ledger.read_ns = now;
        ledger.overdue_ns = now + PERIODS_OF_GRACE * ticker.period_ns;
    }
    ledger.members -= is_last;
    if (close_ledger(fd, &ledger) && is_keeper)
        record(readings, rise_uj, span_ns);
}

struct turn {
    struct taut_thread *readings;
    bool is_last;
};

static bool take_turn_apart(void *data)
{
    const struct turn *turn = data;

    take_turn(turn->readings, turn->is_last);
    return true;
}

static void tick(struct taut_thread *readings, bool is_last)
{
    taut_apart(take_turn_apart, &(struct turn){readings, is_last});
}

const char *energy_begin(void)
{
    const char *failure = energy_zones_find(&energy.zones, getenv("TAUT_SYSFS") ?: "/sys");
    struct ledger ledger;

    if (failure)
        return failure;
    snprintf(energy.path, sizeof energy.path, "%s/" TAUT_LIVE_ENERGY_NAME, taut_process.live);

    int fd = open_ledger(&ledger, O_CREAT, 10 * LOCK_TRIES);

    if (fd < 0)
        return strerror(errno);
    if (ledger.members++ == 0) {
        energy_zones_advance(&energy.zones, ledger.latest);
        ledger.read_ns = taut_clock_ns(CLOCK_MONOTONIC);
    }
    if (!close_ledger(fd, &ledger))
        return strerror(errno);
    energy.member = taut_process.id;
    energy.used_uj = 0;
    taut_process_attribute("energy_source", energy.zones.description);
    taut_ticker_add(&ticker);
    return NULL;
}
