/* The tasks of the job that this process runs in, as a crew for formats that are written in parts.
 */
#ifndef TAUT_FINISH_CREW_H
#define TAUT_FINISH_CREW_H

#include "tools/export/parts.h"

/* One for each node, unless the job asked for a number of tasks. */
struct crew crew_of_job(void);

/* One task's work. `arguments` are FORMAT RESULTS FOLDER COUNT ROUND. */
bool crew_work(char **arguments, GError **error);

#endif
