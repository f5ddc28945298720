#include "spank/signpost.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "spank/now.h"
#include "spank/protocol.h"
#include "spank/step.h"

void signpost_name(void)
{
    char directory[PATH_MAX] = "", path[PATH_MAX + 64];

    snprintf(path, sizeof path, "%s/.tau-%d-%" PRIu64,
             getcwd(directory, sizeof directory) ? directory : "", getpid(),
             now_ns(CLOCK_REALTIME));
    setenv(STEP_ENV_SIGNPOST, path, 1);
}

void signpost_write(void)
{
    static const char *const names[] = {STEP_ENV_DIR, STEP_ENV_OWNER, STEP_ENV_CLOCK};
    const char *path = getenv(STEP_ENV_SIGNPOST);

    if (!path)
        return;

    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool written = fd >= 0;

    for (size_t i = 0; written && i < sizeof names / sizeof *names; i++)
        written = !getenv(names[i]) || dprintf(fd, "%s=%s%c", names[i], getenv(names[i]), 0) > 0;
    if (fd < 0 || close(fd) != 0 || !written)
        slurm_error("taut: only one component of the step is measured: cannot write %s: %m", path);
}

void signpost_remove(void)
{
    const char *path = getenv(STEP_ENV_SIGNPOST);

    if (path)
        unlink(path);
}

void signpost_follow(spank_t spank)
{
    const char *path = step_getenv(spank, STEP_ENV_SIGNPOST);
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    char variables[2 * PATH_MAX] = "";

    if (fd < 0)
        return;
    if (read(fd, variables, sizeof variables - 2) > 0)
        step_set_variables(spank, variables);
    close(fd);
}
