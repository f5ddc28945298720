/* The check `scratch`: each place is tried with the calls that Taut makes there. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "runtime/record/environment.h"
#include "spank/config.h"
#include "spank/live_dir.h"
#include "spank/protocol.h"
#include "tools/doctor/cluster.h"
#include "tools/doctor/ownership.h"
#include "tools/step/sweep.h"
#include "tools/units.h"

enum { TRIED_BYTES = 64 * 1024, MIB = 1024 * 1024 };

struct place {
    const char *role;
    bool (*try)(int fd, GError **error);
    guint64 ample; /* bytes */
    const char *remedy;
};

static bool try_mapping(int fd, GError **error)
{
    void *bytes = mmap(NULL, TRIED_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    return bytes == MAP_FAILED ? fail_errno(error, "a file cannot be mapped")
                               : munmap(bytes, TRIED_BYTES) == 0;
}

static bool try_locking(int fd, GError **error)
{
    return fcntl(fd, F_SETLK, &STEP_OWNER_LOCK) == 0 ||
           fail_errno(error, "a file cannot be locked");
}

static const struct place shared_memory = {
    "the live files of `taut run`", try_mapping, 64 * MIB,
    "Make it writable for all (mode 1777), and free or enlarge it: mount -o remount,size=1G."};

static const struct place live = {"the live files of --tau", try_mapping, 64 * MIB,
                                  "Raise live_mib in plugstack.conf."};

static const struct place results = {
    "results", try_locking, 256 * MIB,
    "Use a directory with room that all nodes share: name it with --dir here, and with the key "
    "`output` in a template or site.yaml. Lustre must be mounted with `flock`."};

static bool try_file(const struct place *place, const char *dir, GError **error)
{
    g_autofree char *path = g_build_filename(dir, ".taut-doctor-XXXXXX", NULL);
    int fd = g_mkstemp(path);

    if (fd < 0)
        return fail_errno(error, "no file can be made");
    errno = posix_fallocate(fd, 0, TRIED_BYTES);

    bool works = errno ? fail_errno(error, "nothing can be written") : place->try(fd, error);

    close(fd);
    unlink(path);
    return works;
}

static void check_place(struct examination *exam, const struct place *place, const char *dir,
                        const char *shown)
{
    g_autoptr(GError) error = NULL;
    struct statvfs space;

    if (!try_file(place, dir, &error))
        say(exam, LEVEL_FAILURE, place->remedy, "%s cannot hold %s: %s", shown, place->role,
            error->message);
    else if (statvfs(dir, &space) == 0 && space.f_blocks &&
             space.f_bavail * space.f_frsize < place->ample)
        say(exam, LEVEL_WARNING, place->remedy, "%s has only %s free for %s", shown,
            units_bytes(space.f_bavail * space.f_frsize).text, place->role);
    else
        say_ok(exam, "%s can hold %s", shown, place->role);
}

/* The plugin makes the directory itself, but not its parent. */
static bool is_fit_for_mounts(uid_t slurmd_user, GError **error)
{
    const char *dir = config.live_dir;
    g_autofree char *parent = g_path_get_dirname(dir);
    struct stat status;

    if (!g_file_test(parent, G_FILE_TEST_IS_DIR))
        return fail(error, "%s does not exist", parent);
    if (slurmd_user == 0 && !ownership_is_roots(dir, error))
        return false;
    if (!live_dir_parents_are_safe(slurmd_user))
        return fail(error, "a directory above it is not one that only root may write to");
    return lstat(dir, &status) != 0 || live_dir_is_safe(slurmd_user) ||
           fail(error, "it is not a directory that only slurmd's user may write to");
}

static void check_live_dir(struct examination *exam)
{
    const struct cluster *cluster = cluster_of(exam);
    g_autofree char *ours = g_path_get_dirname(g_getenv(TAUT_ENV_LIVE) ?: "");
    g_autoptr(GError) error = NULL;

    if (!cluster->line || config.fault[0])
        return;
    if (!is_fit_for_mounts(cluster->slurmd_user, &error))
        say(exam, LEVEL_FAILURE,
            "Remove it, and the plugin makes it anew; or set live_dir in plugstack.conf to a new "
            "name in a directory of root's.",
            "the live directory %s cannot be used: %s", config.live_dir, error->message);
    else if (g_getenv(STEP_ENV_SETTINGS) && g_getenv(TAUT_ENV_LIVE))
        check_place(exam, &live, ours, config.live_dir);
    if (g_regex_match_simple("^/(tmp|dev/shm)(/|$)", config.live_dir, G_REGEX_RAW, 0))
        say(exam, LEVEL_WARNING, "Set live_dir in plugstack.conf to a place under /run.",
            "the live directory %s is where jobs may have private copies", config.live_dir);
}

void check_scratch(struct examination *exam)
{
    g_autofree char *sample = sweep_live_path("key");
    g_autofree char *memory = g_path_get_dirname(sample);

    check_place(exam, &shared_memory, memory, memory);
    check_place(exam, &results, exam->dir, exam->dir);
    if (exam->request->is_node_side)
        check_live_dir(exam);
}
