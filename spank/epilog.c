/* The job's epilog on a node, as root: has the user's leftovers rescued, then discards them. */
#include <unistd.h>

#include "spank/config.h"
#include "spank/contexts.h"
#include "spank/helper.h"
#include "spank/live.h"

void epilog_rescue(spank_t spank)
{
    struct identity user = {0};
    const struct helper helper = {.seconds = config.rescue_timeout, .user = &user, .silent = true};
    struct live live;
    uint32_t job;

    if (spank_get_item(spank, S_JOB_ID, &job) != ESPANK_SUCCESS ||
        spank_get_item(spank, S_JOB_UID, &user.uid) != ESPANK_SUCCESS)
        return;
    live_name(&live, job, user.uid);
    if (!live_exists(&live, &user.gid))
        return;

    if (config.rescue && !config.fault[0] && live_is_ready(&live))
        helper_run_phase(&helper, "rescue",
                         (const char *[]){live.own, config.login_finish ? "1" : "0", NULL}, NULL);
    /* A slurmd that is not root made a plain directory, which no unmount empties. */
    if (geteuid() != 0 && !config.fault[0])
        helper_run_phase(&helper, "sweep", (const char *[]){live.top, NULL}, NULL);
    live_remove(&live);
}
