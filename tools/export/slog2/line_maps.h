/* The arrangements of lines in Jumpshot's ViewMap menu. A line's id is its index in the run. */
#ifndef TAUT_EXPORT_SLOG2_LINE_MAPS_H
#define TAUT_EXPORT_SLOG2_LINE_MAPS_H

#include "tools/export/slog2/encoding.h"
#include "tools/read/run.h"

struct extent line_maps_write(const struct run *run, struct output *output);

#endif
