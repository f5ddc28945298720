/* From a SPEC, `[NAME or FILE.yaml][,key=value]...`, to an experiment. */
#ifndef TAUT_EXPERIMENT_SPEC_H
#define TAUT_EXPERIMENT_SPEC_H

#include "tools/experiment/draft.h"

/* experiment_resolve for the installation under `prefix`, keeping each value's origin. */
struct draft *spec_resolve(const char *spec, const char *prefix, const char *const *formats,
                           GError **error);

#endif
