#include "runtime/probes/cuda/module/records.h"

#include <stdio.h>

#include "runtime/core/names.h"
#include "runtime/probes/cuda/module/calls.h"
#include "runtime/probes/cuda/module/kernel_names.h"

/*
 * Records grow at their ends, and the CUPTI that runs may be the program's own, of another release.
 * So these are the versions of CUDA 12.0, whichever headers are used.
 */
typedef CUpti_ActivityKernel9 kernel_record;
typedef CUpti_ActivityMemcpy5 copy_record;
typedef CUpti_ActivityMemcpyPtoP4 peer_copy_record;
typedef CUpti_ActivityMemset4 fill_record;

/* Without GRAPH_TRACE, a graph's nodes are reported one by one. KERNEL would serialise kernels. */
static const CUpti_ActivityKind kinds[] = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
    CUPTI_ACTIVITY_KIND_MEMCPY,
    CUPTI_ACTIVITY_KIND_MEMCPY2,
    CUPTI_ACTIVITY_KIND_MEMSET,
};

CUptiResult records_enable(void)
{
    CUptiResult result = CUPTI_SUCCESS;

    for (size_t i = 0; i < sizeof kinds / sizeof *kinds && result == CUPTI_SUCCESS; i++)
        result = cuptiActivityEnable(kinds[i]);
    return result;
}

void records_disable(void)
{
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        cuptiActivityDisable(kinds[i]);
}

static uint32_t queue_of(uint32_t device, uint32_t stream)
{
    static struct {
        uint32_t device, stream, queue;
        bool is_known;
    } recent[256];
    __typeof__(*recent) *slot = &recent[(stream + 61 * device) % (sizeof recent / sizeof *recent)];

    if (!slot->is_known || slot->device != device || slot->stream != stream) {
        char label[48];

        snprintf(label, sizeof label, "GPU %u, stream %u", device, stream);
        *slot = (__typeof__(*slot)){device, stream, taut_device_queue(label), true};
    }
    return slot->queue;
}

/* The records have these members in common, but not their places. */
#define WORK_OF(record, its_kind, its_bytes)                                                       \
    (struct taut_work)                                                                             \
    {                                                                                              \
        .kind = (its_kind), .queue = queue_of((record)->deviceId, (record)->streamId),             \
        .launch = calls_launch_of((record)->correlationId), .start_ns = (record)->start,           \
        .end_ns = (record)->end, .bytes = (its_bytes),                                             \
    }

static enum taut_kind direction_of(const copy_record *copy)
{
    switch (copy->copyKind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return TAUT_KIND_TO_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return TAUT_KIND_TO_HOST;
    default:
        return TAUT_KIND_ON_DEVICE;
    }
}

static uint32_t copy_region(uint8_t kind)
{
    if (kind == CUPTI_ACTIVITY_MEMCPY_KIND_PTOP)
        return taut_name(TAUT_GROUP_COPY, "copy between devices");
    return kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOH ? taut_name(TAUT_GROUP_COPY, "copy on host") : 0;
}

bool record_read(const CUpti_Activity *record, struct taut_work *work)
{
    const kernel_record *kernel = (const void *)record;
    const copy_record *copy = (const void *)record;
    const peer_copy_record *peer_copy = (const void *)record;
    const fill_record *fill = (const void *)record;

    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
    case CUPTI_ACTIVITY_KIND_KERNEL:
        *work = WORK_OF(kernel, TAUT_KIND_KERNEL, 0);
        work->region = kernel_region(kernel->name);
        return true;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        *work = WORK_OF(copy, direction_of(copy), copy->bytes);
        work->region = copy_region(copy->copyKind);
        return true;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        *work = WORK_OF(peer_copy, TAUT_KIND_ON_DEVICE, peer_copy->bytes);
        work->region = copy_region(CUPTI_ACTIVITY_MEMCPY_KIND_PTOP);
        return true;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        *work = WORK_OF(fill, TAUT_KIND_ON_DEVICE, fill->bytes);
        work->region = taut_device_fill_region();
        return true;
    default:
        return false;
    }
}
