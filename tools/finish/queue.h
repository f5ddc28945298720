/* record/queue: the partition, account and QOS of the measured job, for a job that finishes it. */
#ifndef TAUT_FINISH_QUEUE_H
#define TAUT_FINISH_QUEUE_H

#include <glib.h>

enum queue_field { QUEUE_PARTITION, QUEUE_ACCOUNT, QUEUE_QOS, QUEUE_FIELDS };

/* Takes them from the job's variables. Does nothing without those, or if they are kept already. */
void queue_keep(const char *dir);

/* By enum queue_field; what is not known is "". */
GStrv queue_recall(const char *dir);
GStrv queue_unknown(void);

#endif
