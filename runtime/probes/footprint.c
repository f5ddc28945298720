/* The memory that the process has in use, over time and at its peak. */
#include <stdlib.h>
#include <string.h>

#include "runtime/core/ticker.h"
#include "runtime/core/value.h"
#include "runtime/record/small_file.h"

/* Readings are this fraction of the run so far apart. The peak is looked at every second at least.
 */
enum { READINGS_APART = 100, SHORTEST_NS = 100 * 1000 * 1000, LONGEST_NS = 1000 * 1000 * 1000 };

static struct {
    uint64_t due_ns; /* since the start */
    double peak;
} footprint;

static void tick(struct taut_thread *readings, bool is_last);

static struct taut_ticker ticker = {.tick = tick};

static double bytes_of(const char *status, const char *label)
{
    const char *line = strstr(status, label);

    return line ? 1024 * (double)strtoull(line + strlen(label), NULL, 10) : 0;
}

static void tick(struct taut_thread *readings, bool is_last)
{
    static char status[TAUT_STATUS_BYTES];
    uint64_t elapsed = taut_clock_ns(CLOCK_MONOTONIC) - taut_process.block.started.monotonic_ns;
    uint64_t apart = elapsed / READINGS_APART;

    taut_ticker_pace(&ticker, apart, SHORTEST_NS, LONGEST_NS);
    /* The process's own file shows no memory once its first thread has ended. */
    if (!taut_small_file_read("/proc/thread-self/status", status, sizeof status)) {
        taut_process_note("memory use is not known: cannot read /proc");
        return;
    }

    double resident = bytes_of(status, "\nVmRSS:"), peak = bytes_of(status, "\nVmHWM:");

    if (resident > 0 && (is_last || elapsed >= footprint.due_ns)) {
        taut_value_put_bytes(readings, "resident memory", resident);
        footprint.due_ns = elapsed + apart;
    }
    if (peak > footprint.peak) {
        taut_value_put_bytes(readings, "peak resident memory", peak);
        footprint.peak = peak;
    }
}

static void process_begins(void)
{
    footprint.due_ns = 0;
    footprint.peak = 0;
    if (taut_setting_number(taut_process.settings.flat, "footprint"))
        taut_ticker_add(&ticker);
}

static struct taut_listener listener = {.process_begins = process_begins};
TAUT_LISTEN(listener)
