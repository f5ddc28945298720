/* Stands in for an OpenACC runtime with a GPU: the events that the host fallback never gives. */
#include <acc_prof.h>
#include <dlfcn.h>
#include <stddef.h>

static acc_prof_callback callbacks[acc_ev_last];

static void add(acc_event_t event, acc_prof_callback callback, acc_register_t command)
{
    (void)command;
    callbacks[event] = callback;
}

static void tell(acc_event_t event, acc_event_info *details)
{
    acc_prof_info info = {.event_type = event,
                          .device_type = acc_device_nvidia,
                          .src_file = "/src/solver.f90",
                          .func_name = "solve",
                          .line_no = 12};

    details->event_type = event;
    callbacks[event](&info, details, &(acc_api_info){0});
}

static void tell_both(acc_event_t start, acc_event_info details)
{
    tell(start, &details);
    tell(start + 1, &details);
}

int main(void)
{
    __typeof__(&acc_register_library) begin = dlsym(RTLD_DEFAULT, "acc_register_library");

    begin(add, add, NULL);
    tell(acc_ev_compute_construct_start, &(acc_event_info){0});
    tell_both(acc_ev_enqueue_upload_start, (acc_event_info){.data_event.bytes = 800});
    tell_both(acc_ev_enqueue_launch_start,
              (acc_event_info){.launch_event.kernel_name = "solve_12_gpu"});
    tell_both(acc_ev_enqueue_download_start, (acc_event_info){.data_event.bytes = 8});
    tell_both(acc_ev_wait_start, (acc_event_info){0});
    tell(acc_ev_compute_construct_end, &(acc_event_info){0});
    return 0;
}
