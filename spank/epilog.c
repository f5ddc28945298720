/* The job's epilog on a node, as root: has the user's leftovers rescued, then discards them. */
#include <sys/stat.h>
#include <unistd.h>

#include "spank/config.h"
#include "spank/contexts.h"
#include "spank/helper.h"
#include "spank/live.h"

void epilog_rescue(spank_t spank)
{
    struct identity user = {0};
    const struct helper helper = {.seconds = config.rescue_timeout, .user = &user, .silent = true};
    char live[LIVE_PATH_SIZE];
    struct stat status;
    uint32_t job;

    if (spank_get_item(spank, S_JOB_ID, &job) != ESPANK_SUCCESS ||
        spank_get_item(spank, S_JOB_UID, &user.uid) != ESPANK_SUCCESS)
        return;
    live_path(job, live);
    if (lstat(live, &status) != 0)
        return;

    if (config.rescue && !config.fault[0] && status.st_uid == user.uid)
        helper_run_phase(&helper, "rescue",
                         (const char *[]){live, config.login_finish ? "1" : "0", NULL}, NULL);
    /* A slurmd that is not root made a plain directory, which no unmount empties. */
    if (geteuid() != 0 && !config.fault[0])
        helper_run_phase(&helper, "sweep", (const char *[]){live, NULL}, NULL);
    live_remove(live);
}
