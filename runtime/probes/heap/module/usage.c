#include "runtime/probes/heap/module/usage.h"

#include "runtime/core/ticker.h"
#include "runtime/core/value.h"
#include "runtime/probes/heap/module/blocks.h"

/* The peak may be off by this much for each other thread. */
enum { UNPUBLISHED_BYTES = 32 << 10 };

/* Readings are this fraction of the run so far apart. */
enum { READINGS_APART = 200, SHORTEST_NS = 10 * 1000 * 1000, LONGEST_NS = 1000 * 1000 * 1000 };

static struct {
    _Alignas(64) _Atomic int64_t published;
    _Alignas(64) _Atomic int64_t peak;
    int64_t shown_peak;
} usage;

static __thread int64_t unpublished __attribute__((tls_model("initial-exec")));

static void raise_peak(int64_t bytes)
{
    int64_t peak = atomic_load_explicit(&usage.peak, memory_order_relaxed);

    while (bytes > peak && !atomic_compare_exchange_weak(&usage.peak, &peak, bytes))
        continue;
}

void usage_publish(void)
{
    usage.published += unpublished;
    unpublished = 0;
}

void usage_add(int64_t bytes)
{
    unpublished += bytes;
    if (taut_unlikely(unpublished > UNPUBLISHED_BYTES || unpublished < -UNPUBLISHED_BYTES))
        usage_publish();
    if (bytes > 0)
        raise_peak(atomic_load_explicit(&usage.published, memory_order_relaxed) + unpublished);
}

static void tick(struct taut_thread *readings, bool is_last);

/* Without a thread, what a program holds while it only computes would never be read. */
static struct taut_ticker ticker = {.tick = tick, .needs_thread = true};

static void tick(struct taut_thread *readings, bool is_last)
{
    uint64_t elapsed = taut_clock_ns(CLOCK_MONOTONIC) - taut_process.block.started.monotonic_ns;
    uint64_t apart = elapsed / READINGS_APART;
    int64_t in_use = (int64_t)blocks_bytes();

    (void)is_last;
    taut_ticker_pace(&ticker, apart, SHORTEST_NS, LONGEST_NS);
    taut_value_put_bytes(readings, "heap in use", (double)in_use);
    raise_peak(in_use);
    if (usage.peak > usage.shown_peak)
        taut_value_put_bytes(readings, "peak heap", (double)(usage.shown_peak = usage.peak));
}

void usage_begin(void)
{
    taut_ticker_add(&ticker);
}

void usage_in_child(void)
{
    usage.published = usage.peak = usage.shown_peak = unpublished = 0;
}
