/* The node's energy counters in sysfs: Cray's for the whole node, or else RAPL's. */
#ifndef TAUT_COUNTERS_ENERGY_ZONES_H
#define TAUT_COUNTERS_ENERGY_ZONES_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_ENERGY_ZONES = 64 };

/* None of them lies within another. */
struct energy_zones {
    char root[256];
    const char *description;
    uint64_t least_period_ns; /* over which a rise is a fair measure of power */
    unsigned count;
    struct energy_zone {
        char path[64];     /* under the root */
        uint64_t unit_uj;  /* what 1 stands for */
        uint64_t range_uj; /* where it wraps around; 0 if it never does */
    } zones[MAX_ENERGY_ZONES];
};

/* `root` is where sysfs is. Returns NULL, or else the reason why there are none. */
const char *energy_zones_find(struct energy_zones *all, const char *root);

/*
 * Returns the microjoules used since `latest`, which has a reading for each zone, and renews those.
 * A zone that cannot be read now makes up for it later.
 */
uint64_t energy_zones_advance(const struct energy_zones *all, uint64_t *latest);

/* In `latest`: the zone has not been read yet. */
#define ENERGY_UNKNOWN UINT64_MAX

#endif
