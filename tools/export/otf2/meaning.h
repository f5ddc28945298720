/* A region in OTF2's terms. */
#ifndef TAUT_EXPORT_OTF2_MEANING_H
#define TAUT_EXPORT_OTF2_MEANING_H

#include <otf2/otf2.h>

#include "tools/read/run.h"

#define MEANING_NO_OPERATION OTF2_UNDEFINED_UINT8

struct meaning {
    OTF2_Paradigm paradigm;
    OTF2_RegionRole role;
    OTF2_CollectiveOp operation; /* or MEANING_NO_OPERATION */
};

struct meaning meaning_of(const struct region *region);

static inline bool meaning_has_root(struct meaning meaning)
{
    return meaning.role == OTF2_REGION_ROLE_COLL_ONE2ALL ||
           meaning.role == OTF2_REGION_ROLE_COLL_ALL2ONE;
}

#endif
