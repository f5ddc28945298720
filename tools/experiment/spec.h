/* From a SPEC, `[NAME or FILE.yaml][,key=value]...`, to an experiment. */
#ifndef TAUT_EXPERIMENT_SPEC_H
#define TAUT_EXPERIMENT_SPEC_H

#include "tools/experiment/draft.h"

struct spec_request {
    const char *spec; /* may be NULL */

    /*
     * Flat settings to start from, in place of the site's defaults and the template; or NULL.
     * Without `defaults` they are what `spec` meant at submission.
     */
    const char *frozen;
    const char *defaults; /* `key=value` items apart by commas, in place of a template; or NULL */

    char *const *environment; /* for the TAU_* variables */
    GPtrArray *remarks;       /* gets lines about them, for the user; may be NULL */
};

/*
 * Applies the built-in values, the site's defaults, the template, TAU's variables, then SPEC's
 * keys, and caps them by the site's limits. `formats` lists the valid names and ends with NULL.
 */
struct experiment *spec_resolve_request(const struct spec_request *request,
                                        const char *const *formats, GError **error);

/* The same for a SPEC alone and the installation under `prefix`, keeping each value's origin. */
struct draft *spec_resolve(const char *spec, const char *prefix, const char *const *formats,
                           GError **error);

#endif
