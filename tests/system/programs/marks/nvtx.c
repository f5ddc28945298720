/* An NVTX program that knows nothing of Taut. The domains' ranges cross, as they may. */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("NCCL");
    nvtxEventAttributes_t event = {.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = NVTX_MESSAGE_TYPE_REGISTERED};
    nvtxRangeId_t range = nvtxRangeStartA("epoch");

    event.message.registered = nvtxDomainRegisterStringA(domain, "AllReduce");
    for (int i = 0; i < 3; i++) {
        nvtxRangePushA("forward");
        nvtxDomainRangePushEx(domain, &event);
        nvtxRangePop();
        usleep(5000);
        nvtxDomainRangePop(domain);
    }
    printf("%d\n", nvtxRangePushW(L"gr\u00f6\u00dfe"));
    nvtxMarkA("checkpoint");
    nvtxRangePop();
    nvtxRangeEnd(range);
    return 0;
}
