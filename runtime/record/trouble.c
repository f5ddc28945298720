#include "runtime/record/trouble.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "runtime/record/apart.h"

static bool create_file(void *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

    return fd >= 0 && close(fd) == 0;
}

/* Returns 0, or the cause of the failure. */
static int create(char *path)
{
    return taut_apart(create_file, path) ? 0 : errno;
}

bool taut_trouble_leave(const char *dir, const char *live, enum taut_trouble kind)
{
    int cause = errno;
    char path[PATH_MAX];
    struct utsname host;

    uname(&host);
    snprintf(path, sizeof path, "%s/record/%s.%d.%d" TAUT_TROUBLE_SUFFIX, dir, host.nodename, kind,
             cause);

    int refusal = create(path);
    bool is_known = refusal == 0 || refusal == EEXIST;

    if (!is_known) {
        snprintf(path, sizeof path, "%s/told", live);
        is_known = create(path) == EEXIST;
    }
    errno = cause;
    return is_known;
}
