#include "runtime/probes/counters/energy_zones.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/record/small_file.h"

#define CRAY "cray/pm_counters/energy"
#define MILLISECOND_NS ((uint64_t)1000 * 1000)

enum { TEXT_SIZE = 64 };

static bool read_text(const struct energy_zones *all, const char *path, const char *file,
                      char text[TEXT_SIZE])
{
    char whole[sizeof all->root + 128];

    snprintf(whole, sizeof whole, "%s/%s%s", all->root, path, file);
    errno = ENODATA;
    return taut_small_file_read(whole, text, TEXT_SIZE);
}

static uint64_t read_number(const struct energy_zones *all, const char *path, const char *file)
{
    char text[TEXT_SIZE];

    if (!read_text(all, path, file, text) || *text < '0' || *text > '9')
        return ENERGY_UNKNOWN;
    return strtoull(text, NULL, 10);
}

/* Adds the zone if its name begins with `kind`. False if there is no such zone. */
static bool consider(struct energy_zones *all, const char *folder, const char *kind)
{
    char name[TEXT_SIZE];

    if (all->count == MAX_ENERGY_ZONES || !read_text(all, folder, "/name", name))
        return false;
    if (strncmp(name, kind, strlen(kind)) != 0)
        return true;

    struct energy_zone *zone = &all->zones[all->count++];
    uint64_t range = read_number(all, folder, "/max_energy_range_uj");

    *zone = (struct energy_zone){.unit_uj = 1, .range_uj = range == ENERGY_UNKNOWN ? 0 : range};
    snprintf(zone->path, sizeof zone->path, "%s/energy_uj", folder);
    return true;
}

/* AMD's have these names too. The zones of intel-rapl-mmio repeat the packages. */
static void find_rapl(struct energy_zones *all, const char *kind, const char *inner_kind)
{
    char folder[52];

    for (int outer = 0; outer < MAX_ENERGY_ZONES; outer++) {
        int inner = 0;

        snprintf(folder, sizeof folder, "class/powercap/intel-rapl:%d", outer);
        if (!consider(all, folder, kind) || !inner_kind)
            continue;
        do
            snprintf(folder, sizeof folder, "class/powercap/intel-rapl:%d:%d", outer, inner++);
        while (consider(all, folder, inner_kind));
    }
}

const char *energy_zones_find(struct energy_zones *all, const char *root)
{
    *all = (struct energy_zones){.description = "RAPL's packages and memory",
                                 .least_period_ns = 100 * MILLISECOND_NS};
    snprintf(all->root, sizeof all->root, "%s", root);
    if (read_number(all, CRAY, "") != ENERGY_UNKNOWN) {
        all->description = "Cray's counter for the node";
        all->least_period_ns = 1000 * MILLISECOND_NS; /* it moves ten times a second */
        all->zones[all->count++] = (struct energy_zone){CRAY, .unit_uj = 1000000};
        return NULL;
    }
    /* A package holds its cores and graphics, but not its memory. The platform holds them all. */
    find_rapl(all, "package", "dram");
    if (all->count == 0) {
        all->description = "RAPL's platform";
        find_rapl(all, "psys", NULL);
    }
    for (unsigned i = 0; i < all->count; i++)
        if (read_number(all, all->zones[i].path, "") == ENERGY_UNKNOWN)
            return errno == EACCES ? "only root may read RAPL's energy_uj in /sys/class/powercap"
                                   : "RAPL's energy_uj in /sys/class/powercap cannot be read";
    return all->count ? NULL : "the node has neither RAPL nor Cray's pm_counters";
}

uint64_t energy_zones_advance(const struct energy_zones *all, uint64_t *latest)
{
    uint64_t rise = 0;

    for (unsigned i = 0; i < all->count; i++) {
        const struct energy_zone *zone = &all->zones[i];
        uint64_t before = latest[i], now = read_number(all, zone->path, "");

        if (now == ENERGY_UNKNOWN)
            continue;
        latest[i] = now *= zone->unit_uj;
        if (now >= before)
            rise += now - before;
        else if (before <= zone->range_uj)
            rise += zone->range_uj - before + now;
    }
    return rise;
}
