#include "tools/commands/tau/pending.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/record/node_file.h"
#include "tools/commands/tau/delivery.h"
#include "tools/installation.h"
#include "tools/pack/node.h"
#include "tools/read/blocks.h"
#include "tools/slurm.h"
#include "tools/step/owner.h"
#include "tools/step/sweep.h"
#include "tools/tree.h"

#define LAUNCH_PREFIX "taut-record-"
#define RANK_PREFIX "rank-"
#define PLAN_FILE "record/plan.json" /* removing it is what ends a record's life */
#define PROFILE_LINK "profiles"      /* to PROFILEDIR, where the record is not in that */
#define SUPERSEDED_FILE "superseded" /* a later launch has written TAU's files here */
#define SAID_PREFIX "said-"
#define ENDED_SUFFIX ".ended"
#define OWN_NODE_VARIABLE "TAUT_OWN_NODE"

enum { ATTEMPTS = 100, DYING_US = 2 * G_USEC_PER_SEC, POLL_US = 10000, STARTING_S = 60 };

/* How one rank's record, or a whole launch's, is to be dealt with. */
struct occasion {
    bool is_late;    /* so later runs' files must be spared */
    bool is_final;   /* nothing more will come, so the record goes once it is converted */
    guint ranks;     /* if not 0, look for the leftovers of larger runs */
    gint64 patience; /* until when to wait for processes that are dying */
};

static bool exists(const char *dir, const char *name)
{
    g_autofree char *path = g_build_filename(dir, name, NULL);

    return access(path, F_OK) == 0;
}

/* Returns whether the file was there already. */
static bool touch(const char *dir, const char *name)
{
    g_autofree char *path = g_build_filename(dir, name, NULL);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

    if (fd >= 0)
        close(fd);
    return fd < 0 && errno == EEXIST;
}

static bool is_own_folder(const char *path, const char *prefix)
{
    struct stat status;

    return g_str_has_prefix(strrchr(path, '/') + 1, prefix) && lstat(path, &status) == 0 &&
           S_ISDIR(status.st_mode) && status.st_uid == geteuid();
}

static GPtrArray *list_own_folders(const char *dir, const char *prefix)
{
    GPtrArray *paths = tree_list(dir);

    for (guint i = paths->len; i-- > 0;)
        if (!is_own_folder(paths->pdata[i], prefix))
            g_ptr_array_remove_index_fast(paths, i);
    return paths;
}

/* Absolute, since the program may change its directory. */
static char *chosen_folder(const char *variable)
{
    return tree_absolute(g_getenv(variable) ?: "");
}

static void supersede_others(const char *dir, const char *own_name)
{
    g_autoptr(GPtrArray) launches = list_own_folders(dir, LAUNCH_PREFIX);

    for (guint i = 0; i < launches->len; i++)
        if (!g_str_has_suffix(launches->pdata[i], own_name))
            touch(launches->pdata[i], SUPERSEDED_FILE);
}

static bool link_profiles(const char *rank_dir, const char *profile_dir, GError **error)
{
    g_autofree char *link = g_build_filename(rank_dir, PROFILE_LINK, NULL);

    return symlink(profile_dir, link) == 0 || fail_errno(error, "cannot make %s", link);
}

/* NULL, with errno set, if it cannot be made. */
static char *make_rank_folder(const char *launch, guint rank)
{
    if (g_mkdir_with_parents(launch, 0777) != 0)
        return NULL;
    for (guint number = 1;; number++) {
        g_autofree char *dir =
            number == 1 ? g_strdup_printf("%s/" RANK_PREFIX "%u", launch, rank)
                        : g_strdup_printf("%s/" RANK_PREFIX "%u-%u", launch, rank, number);

        if (mkdir(dir, 0777) == 0)
            return g_steal_pointer(&dir);
        if (errno != EEXIST)
            return NULL;
    }
}

bool pending_prepare(struct measurement *measurement, const struct launched_rank *rank,
                     GError **error)
{
    g_autofree char *trace_dir = chosen_folder("TRACEDIR");
    g_autofree char *profile_dir = chosen_folder("PROFILEDIR");
    const char *home = measurement->experiment->trace ? trace_dir : profile_dir;
    g_autofree char *name = g_strconcat(LAUNCH_PREFIX, rank->launch, NULL);
    /* Not the key `output`, which takes only UTF-8, and a `$` for the start of a variable. */
    g_autofree char *launch = g_build_filename(home, name, NULL);
    g_autofree char *dir = NULL;

    if (rank->rank == 0) {
        supersede_others(trace_dir, name);
        supersede_others(profile_dir, name);
    }
    /* A rank that has ended already may be removing the launch's folder just now. */
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        dir = make_rank_folder(launch, rank->rank);
        if (dir || errno != ENOENT)
            break;
    }
    if (!dir)
        return fail_errno(error, "cannot make %s", launch);
    return measurement_prepare(measurement, dir, NULL, error) &&
           (g_str_equal(home, profile_dir) || link_profiles(measurement->dir, profile_dir, error));
}

/* Where a launch's traces go. */
static char *home_of(const char *launch, const struct occasion *occasion)
{
    g_autofree char *parent = g_path_get_dirname(launch);

    return occasion->is_late && exists(launch, SUPERSEDED_FILE)
               ? g_strconcat(parent, "/recovered-", strrchr(launch, '-') + 1, NULL)
               : g_steal_pointer(&parent);
}

/* Most ranks have the same things to say. */
static void say_once(const char *launch, const char *line)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, line, -1);
    g_autofree char *mark = g_strconcat(SAID_PREFIX, digest, NULL);

    if (!touch(launch, mark))
        fprintf(stderr, "taut: %s\n", line);
}

static guint rank_of(const char *rank_dir)
{
    return (guint)g_ascii_strtoull(strrchr(rank_dir, '/') + 1 + strlen(RANK_PREFIX), NULL, 10);
}

/* `dir` is `launch`, or one of its ranks. */
static bool deliver(const char *launch, const char *dir, const struct plan *plan,
                    const struct occasion *occasion)
{
    g_autofree char *home = home_of(launch, occasion);
    g_autofree char *link = g_build_filename(dir, PROFILE_LINK, NULL);
    g_autofree char *elsewhere =
        g_str_has_prefix(launch, home) ? g_file_read_link(link, NULL) : NULL;
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    const struct delivery delivery = {
        .record_dir = dir,
        .plan = plan,
        .trace_dir = home,
        .profile_dir = elsewhere ? elsewhere : home,
        .is_whole_job = dir == launch,
        .remarks = remarks,
        .launch = strrchr(launch, '-') + 1,
        .rank = dir == launch ? 0 : rank_of(dir),
    };
    g_autoptr(GError) trouble = NULL;

    if (!delivery_write(&delivery, &trouble))
        g_ptr_array_add(remarks, g_strdup_printf("%s; the record waits for `taut finish %s`",
                                                 trouble->message, launch));
    else if (occasion->ranks)
        delivery_check_leftovers(&delivery, occasion->ranks, delivery_modified_at(dir, PLAN_FILE));
    for (guint i = 0; i < remarks->len; i++)
        if (occasion->is_late && trouble)
            fprintf(stderr, "taut: %s\n", (const char *)remarks->pdata[i]);
        else
            say_once(launch, remarks->pdata[i]);
    return !trouble;
}

/* From NODE.raw to NODE+PART.raw, which is read as more of the same node. */
static char *name_as_part(const char *name, const char *part)
{
    const char *suffix = strrchr(name, '.');

    return g_strdup_printf("%.*s%c%s%s", (int)(suffix - name), name, TAUT_PART_SEPARATOR, part,
                           suffix);
}

static bool copy_file(const char *from, const char *to, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(from, FALSE, error);

    return file && g_file_set_contents(to, g_mapped_file_get_contents(file),
                                       (gssize)g_mapped_file_get_length(file), error);
}

bool pending_copy_to_step(const struct measurement *measurement, const char *step_dir,
                          GError **error)
{
    const char *dir = measurement->dir;
    g_autoptr(GPtrArray) names = node_pack_all(dir, error) ? blocks_list_files(dir, error) : NULL;

    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *part = name_as_part(names->pdata[i], measurement->key);
        g_autofree char *from = g_build_filename(dir, "record", names->pdata[i], NULL);
        g_autofree char *to = g_build_filename(step_dir, "record", part, NULL);

        if (link(from, to) != 0 && !copy_file(from, to, error))
            return false;
    }
    return names;
}

static bool share(const char *from_dir, const char *name, const char *to_dir, const char *new_name,
                  bool may_move)
{
    g_autofree char *from = g_build_filename(from_dir, name, NULL);
    g_autofree char *to = g_build_filename(to_dir, new_name, NULL);

    return link(from, to) == 0 || errno == EEXIST || (may_move && rename(from, to) == 0);
}

/* Makes the rank's node files parts of the launch's record. */
static bool gather(const char *launch, const char *rank_dir, bool is_final)
{
    g_autofree char *from = g_build_filename(rank_dir, "record", NULL);
    g_autofree char *to = g_build_filename(launch, "record", NULL);
    g_autofree char *ended = g_strconcat(strrchr(rank_dir, '/') + 1, ENDED_SUFFIX, NULL);
    g_autoptr(GPtrArray) names = blocks_list_files(rank_dir, NULL);
    bool is_gathered = names && g_mkdir_with_parents(to, 0777) == 0;

    for (guint i = 0; is_gathered && i < names->len; i++) {
        g_autofree char *part = name_as_part(names->pdata[i], strrchr(rank_dir, '/') + 1);

        is_gathered = share(from, names->pdata[i], to, part, is_final);
    }
    if (!is_gathered || !share(rank_dir, PLAN_FILE, launch, PLAN_FILE, is_final)) {
        fprintf(stderr, "taut: cannot write in %s: %s\n", to, g_strerror(errno));
        return false;
    }
    share(rank_dir, PROFILE_LINK, launch, PROFILE_LINK, is_final);
    touch(to, ended);
    return true;
}

static void discard(const char *dir, int marker)
{
    g_autofree char *plan = g_build_filename(dir, PLAN_FILE, NULL);

    unlink(plan);
    step_mark_finished(dir, marker);
    tree_remove(dir);
}

/* Closes `marker`. */
static void convert_rank(const char *dir, int marker, const struct occasion *occasion)
{
    g_autofree char *launch = g_path_get_dirname(dir);
    g_autoptr(Plan) plan = plan_read(dir, NULL);

    if (plan && deliver(launch, dir, plan, occasion) &&
        (!delivery_needs_whole_job(plan->experiment) || gather(launch, dir, occasion->is_final)) &&
        occasion->is_final)
        discard(dir, marker);
    else
        close(marker);
}

static guint count_ended(const char *launch)
{
    g_autofree char *record = g_build_filename(launch, "record", NULL);

    return tree_count(record, ENDED_SUFFIX);
}

/* Only file by file, since a late rank may be making its folder just now. */
static void remove_if_empty(const char *launch)
{
    g_autoptr(GDir) listing = g_dir_open(launch, 0, NULL);

    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (!g_str_has_prefix(name, SAID_PREFIX) && !g_str_equal(name, SUPERSEDED_FILE))
            return;

    g_autoptr(GPtrArray) marks = tree_list(launch);

    for (guint i = 0; i < marks->len; i++)
        unlink(marks->pdata[i]);
    rmdir(launch);
}

/* Spares the ranks' folders, in which a rank's next tau_exec may be recording already. */
static void discard_launch(const char *launch, int marker)
{
    g_autofree char *plan = g_build_filename(launch, PLAN_FILE, NULL);

    unlink(plan);
    step_mark_finished(launch, marker);

    g_autoptr(GPtrArray) paths = tree_list(launch);

    for (guint i = 0; i < paths->len; i++)
        if (!g_str_has_prefix(strrchr(paths->pdata[i], '/') + 1, RANK_PREFIX))
            tree_remove(paths->pdata[i]);
    rmdir(launch);
}

/* Writes the formats of the whole job, if at least that many ranks have ended. */
static void convert_launch(const char *launch, guint ranks, const struct occasion *occasion)
{
    int marker = count_ended(launch) >= MAX(ranks, 1) ? step_mark_unfinished(launch, NULL) : -1;

    if (marker < 0) {
        remove_if_empty(launch);
        return;
    }
    step_claim_finishing(marker, true);

    g_autoptr(Plan) plan = plan_read(launch, NULL);

    if (!plan || (deliver(launch, launch, plan, occasion) && occasion->is_final))
        discard_launch(launch, marker);
    else
        close(marker);
}

/* The launch's record has room for one program of each rank. */
static void warn_if_repeated(const char *launch, const char *rank_dir)
{
    g_autofree char *ended = g_strconcat("record", strrchr(rank_dir, '/'), ENDED_SUFFIX, NULL);

    if (exists(launch, ended))
        fprintf(stderr,
                "taut: rank %u ended a second tau_exec before all ranks had ended their first, so "
                "the file of the whole job will lack it; give each its own PROFILEDIR and "
                "TRACEDIR\n",
                rank_of(rank_dir));
}

void pending_conclude(const struct measurement *measurement, const struct launched_rank *rank)
{
    g_autofree char *launch = g_path_get_dirname(measurement->dir);

    warn_if_repeated(launch, measurement->dir);
    if (measurement->wait_status == MEASUREMENT_NOT_STARTED)
        discard(measurement->dir, measurement->marker);
    else
        convert_rank(
            measurement->dir, measurement->marker,
            &(struct occasion){.is_final = true, .ranks = rank->rank == 0 ? rank->size : 0});
    convert_launch(launch, rank->size, &(struct occasion){.is_final = true});
}

/* The node that a rank ran on, or NULL if it has recorded nothing. */
static char *node_of(const char *rank_dir)
{
    g_autoptr(GPtrArray) names = blocks_list_files(rank_dir, NULL);

    if (!names || names->len == 0)
        return NULL;

    const char *name = names->pdata[0], *part = strchr(name, TAUT_PART_SEPARATOR);

    return g_strndup(name, (gsize)((part ? part : strrchr(name, '.')) - name));
}

/* Returns false if the rank is still running. */
static bool rescue_rank(const char *dir, const struct occasion *occasion)
{
    g_autoptr(Plan) plan = plan_read(dir, NULL);
    g_autoptr(GError) trouble = NULL;

    if (!plan || !plan->live_key)
        return true;
    while (step_is_running(dir) || sweep_must_wait(plan->live_key)) {
        if (g_get_monotonic_time() > occasion->patience)
            return false;
        g_usleep(POLL_US);
    }

    int marker = step_mark_unfinished(dir, NULL);

    if (marker < 0)
        return true;
    step_claim_finishing(marker, true);
    if (!exists(dir, PLAN_FILE)) {
        discard(dir, marker);
    } else if (occasion->is_final && !sweep_node(dir, plan->live_key, NULL, &trouble)) {
        measuring_warn("", &trouble);
        close(marker);
    } else {
        convert_rank(dir, marker, occasion);
    }
    return true;
}

void pending_take_over(const char *rank_dir, const struct launched_rank *rank)
{
    g_autofree char *launch = g_path_get_dirname(rank_dir);
    const struct occasion occasion = {.is_final = true,
                                      .patience = g_get_monotonic_time() + DYING_US};

    rescue_rank(rank_dir, &occasion);
    convert_launch(launch, rank->size, &occasion);
}

/*
 * Only its own node has a rank's live files, and can tell for sure that it has ended. Adds the
 * other nodes to `elsewhere`, whose ranks are converted as they stand if `takes_all`. False if any
 * runs.
 */
static bool rescue_ranks(const char *launch, bool takes_all, GPtrArray *elsewhere)
{
    g_autoptr(GPtrArray) ranks = list_own_folders(launch, RANK_PREFIX);
    struct occasion occasion = {.is_late = true, .patience = g_get_monotonic_time() + DYING_US};
    bool have_ended = true;

    for (guint i = 0; i < ranks->len; i++) {
        const char *dir = ranks->pdata[i];
        g_autofree char *node = node_of(dir);
        bool may_be_starting = g_get_real_time() - delivery_modified_at(dir, PLAN_FILE) <
                               (gint64)STARTING_S * G_USEC_PER_SEC;

        occasion.is_final = node ? g_str_equal(node, g_get_host_name()) : !may_be_starting;
        if (occasion.is_final || takes_all)
            have_ended &= rescue_rank(dir, &occasion);
        if (node && !occasion.is_final &&
            !g_ptr_array_find_with_equal_func(elsewhere, node, g_str_equal, NULL))
            g_ptr_array_add(elsewhere, g_steal_pointer(&node));
    }
    return have_ended;
}

static void rescue_on_job_nodes(const char *launch, const char *job)
{
    g_autofree char *job_option = g_strconcat("--jobid=", job, NULL);
    g_autofree char *nodes = slurm_all_nodes(job), *taut = installation_path("bin/taut");

    g_strfreev(slurm_ask((const char *[]){"srun", "--immediate=60", job_option, nodes,
                                          SLURM_SIDE_STEP, "--job-name=taut-sweep", "env",
                                          (OWN_NODE_VARIABLE "=1"), taut, "finish", launch, NULL},
                         NULL));
}

static void recover(const char *launch)
{
    g_autoptr(GPtrArray) elsewhere = g_ptr_array_new_with_free_func(g_free);
    struct occasion occasion = {.is_late = true};
    g_autofree char *home = home_of(launch, &occasion);
    bool have_ended = rescue_ranks(launch, false, elsewhere);

    if (g_getenv(OWN_NODE_VARIABLE))
        return;
    if (have_ended && elsewhere->len && g_getenv("SLURM_JOB_ID"))
        rescue_on_job_nodes(launch, g_getenv("SLURM_JOB_ID"));
    g_ptr_array_set_size(elsewhere, 0);
    if (!have_ended || !rescue_ranks(launch, true, elsewhere)) {
        fprintf(stderr, "taut: the run in %s has not ended, so some of its files are missing\n",
                launch);
        return;
    }

    g_autoptr(GPtrArray) left = list_own_folders(launch, RANK_PREFIX);

    occasion.is_final = left->len == 0;
    convert_launch(launch, 0, &occasion);
    if (elsewhere->len || !exists(launch, "."))
        fprintf(stderr, "taut: the files of a run that was killed are now in %s\n", home);
    if (elsewhere->len)
        fprintf(stderr,
                "taut: its last data is still on %u other nodes, such as %s; on each, run: taut "
                "finish %s\n",
                elsewhere->len, (const char *)elsewhere->pdata[0], launch);
}

bool pending_recover_launch(const char *dir)
{
    g_autofree char *launch = realpath(dir, NULL);
    bool is_launch = launch && is_own_folder(launch, LAUNCH_PREFIX);

    if (is_launch)
        recover(launch);
    return is_launch;
}

void pending_recover(const char *dir)
{
    const char *const places[] = {dir, g_getenv("PROFILEDIR"), g_getenv("TRACEDIR")};
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
        char *place = places[i] ? realpath(places[i], NULL) : NULL;
        g_autoptr(GPtrArray) launches =
            place && g_hash_table_add(seen, place) ? list_own_folders(place, LAUNCH_PREFIX) : NULL;

        for (guint k = 0; launches && k < launches->len; k++)
            recover(launches->pdata[k]);
    }
}
