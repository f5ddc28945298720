/* Stands in for otf2.c where configure found no libotf2. */
#include "tools/export/export.h"

const struct exporter exporter_otf2 = {
    "otf2", "otf2/traces.otf2", "Vampir or ViTE",
    .absence = "no OTF2 was written: this Taut was built without libotf2 3.0 or later. One that "
               "has it can make the archive from these results, with: taut convert -f otf2"};
