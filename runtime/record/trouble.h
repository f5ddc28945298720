/*
 * Why a node lost data, kept as the name of an empty file, record/NODE.KIND.ERRNO.trouble. That
 * needs no space and no file size, and lets the summary say once what many nodes met.
 */
#ifndef TAUT_RECORD_TROUBLE_H
#define TAUT_RECORD_TROUBLE_H

#include <stdbool.h>

#define TAUT_TROUBLE_SUFFIX ".trouble"

/* What could not be written. */
enum taut_trouble { TAUT_TROUBLE_RECORD, TAUT_TROUBLE_LIVE, TAUT_TROUBLE_KINDS };

/*
 * Leaves errno, which it keeps, as the cause. Where `dir` does not take the file, it returns false
 * to one caller on the node, who must then tell the user.
 */
bool taut_trouble_leave(const char *dir, const char *live, enum taut_trouble kind);

#endif
