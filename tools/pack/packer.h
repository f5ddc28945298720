/* Compresses a node's raw file, block by block, so that each still decodes alone. */
#ifndef TAUT_PACK_PACKER_H
#define TAUT_PACK_PACKER_H

#include "tools/error.h"

/* Replaces NODE.raw by NODE.taut, keeping what an earlier NODE.taut held. */
bool pack_file(const char *raw_path, GError **error);

#endif
