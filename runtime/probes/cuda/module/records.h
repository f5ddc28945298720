/* CUPTI's activity records, read as work on a device. */
#ifndef TAUT_PROBES_CUDA_RECORDS_H
#define TAUT_PROBES_CUDA_RECORDS_H

#include <cupti.h>

#include "runtime/probes/device/device.h"

/* Has CUPTI make the kinds of record that are read here, or no longer. */
CUptiResult records_enable(void);
void records_disable(void);

/* False for any other kind. For one thread at a time. */
bool record_read(const CUpti_Activity *record, struct taut_work *work);

#endif
