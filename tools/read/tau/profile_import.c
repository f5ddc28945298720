#include "tools/read/tau/profile_import.h"

#include <string.h>

#include "tools/read/import.h"
#include "tools/read/tau/profile_figures.h"

struct profiles {
    struct tau_set *set;
    struct tau_sheet *sheet;
    struct tau_meanings meanings;
    bool has_matrix;
};

/* What a profile tells of a thread's place in time. */
struct life {
    struct thread *thread;
    gint64 started_unix; /* or 0 */
    gint64 length, in_init, in_finalize;
};

static void free_profiles(void *data)
{
    struct profiles *profiles = data;

    tau_meanings_clear(&profiles->meanings);
    tau_sheet_free(profiles->sheet);
    tau_set_free(profiles->set);
    g_free(profiles);
}

static struct life life_of(const struct run *run, struct thread *thread,
                           const struct tau_sheet *sheet, const GArray *rows)
{
    struct life life = {thread, tau_sheet_start(sheet),
                        .length = g_array_index(rows, struct row, 0).inclusive};

    for (guint i = 1; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        const struct region *region = run_region(run, row->region);
        gint64 *part = strcmp(region->name, "MPI_Finalize") ? &life.in_init : &life.in_finalize;

        thread->uses_mpi |= region->role == REGION_MPI || region->role == REGION_MPI_LIFETIME;
        thread->has_scopes |= row->parent != 0;
        if (region->role == REGION_MPI_LIFETIME && !row->is_recursive)
            *part = MIN(*part + row->inclusive, life.length);
    }
    return life;
}

static void describe_process(struct process *process, const struct tau_sheet *sheet)
{
    for (guint i = 0; i < sheet->metadata->len; i++) {
        const struct attribute *attribute = &g_array_index(sheet->metadata, struct attribute, i);

        import_attribute(process, attribute->key, attribute->value);
    }
}

/* Reading every thread once gives the run all of their names. */
static bool add_threads(struct run *run, struct profiles *profiles, GArray *lives, GError **error)
{
    struct tau_sheet *sheet = profiles->sheet;
    const struct process *described = NULL;

    for (guint i = 0; i < profiles->set->members->len; i++) {
        const struct tau_member *member =
            &g_array_index(profiles->set->members, struct tau_member, i);

        if (!tau_set_load(profiles->set, member, sheet, error))
            return false;
        run->is_damaged |= sheet->is_cut;
        if (sheet->is_cut && sheet->timers->len == 0)
            continue;
        if (member->is_dump)
            run_note(run, "some threads left only a dump.N.C.T, written while they still ran");

        struct thread *thread = import_thread(
            run, member->id.node, member->id.context, member->id.thread,
            tau_sheet_attribute(sheet, "Hostname") ?: tau_sheet_attribute(sheet, "Node Name"));
        struct figures figures = figures_new();

        if (thread->process != described)
            describe_process(thread->process, sheet);
        described = thread->process;
        thread->is_whole =
            !sheet->is_cut && !member->is_dump && !tau_sheet_attribute(sheet, TAU_CUT_KEY);
        tau_sheet_figures(&profiles->meanings, sheet, &figures);

        struct life life = life_of(run, thread, sheet, figures.rows);

        g_array_append_val(lives, life);
        for (guint k = 0; k < figures.rows->len; k++)
            profiles->has_matrix |=
                g_array_index(figures.rows, struct row, k).kind == TAUT_KIND_SEND;
        figures_clear(&figures);
    }
    return true;
}

/* A profile says how long MPI_Init and MPI_Finalize took, but not when they were called. */
static void set_work(struct run *run, const struct life *life)
{
    struct process *process = life->thread->process;

    if (process->work_end > process->work_start || !life->thread->uses_mpi)
        return;
    process->work_start = life->thread->start + life->in_init;
    process->work_end = life->thread->end - life->in_finalize;
    run_note(
        run,
        "in a profile of TAU's, any time before MPI_Init or after MPI_Finalize counts as work");
}

/* Where a trace has placed a thread, that holds. */
static void place_in_time(struct run *run, const GArray *lives)
{
    gint64 first = G_MAXINT64;

    for (guint i = 0; i < lives->len; i++)
        first = MIN(first, g_array_index(lives, struct life, i).started_unix ?: G_MAXINT64);
    if (!run->started_unix && first < G_MAXINT64)
        run->started_unix = first;
    for (guint i = 0; i < lives->len; i++) {
        const struct life *life = &g_array_index(lives, struct life, i);
        struct thread *thread = life->thread;

        if (!thread->event_count) {
            thread->start = life->started_unix ? life->started_unix - first : 0;
            thread->end = thread->start + life->length;
        }
        if (i == 0 || life[-1].thread->process != thread->process)
            set_work(run, life);
    }
}

static void pass_on_notes(struct run *run, const struct tau_set *set)
{
    const char *metric = set->metrics->pdata[set->main_metric];

    for (guint i = 0; i < set->notes->len; i++)
        run_note(run, "%s", (const char *)set->notes->pdata[i]);
    if (!tau_metric_is_time(metric))
        run_note(run, "TAU measured no time, only counters such as %s", metric);
    else if (!tau_metric_is_elapsed(metric))
        run_note(run, "TAU measured no elapsed time; the times are its %s", metric);
}

/* A run that only traces leaves an earlier run's profiles in place, and the other way round. */
static bool is_of_another_run(const struct run *run, struct tau_set *set)
{
    const struct tau_member *first = &g_array_index(set->members, struct tau_member, 0);
    g_autoptr(TauSheet) sheet = tau_sheet_new(set->metrics->len);
    g_autoptr(GError) trouble = NULL;

    for (guint i = 0; i < run->processes->len; i++) {
        const struct process *process = run->processes->pdata[i];
        const char *traced = process_attribute(process, "pid");

        if (process->rank != first->id.node || process->number != first->id.context || !traced)
            continue;
        return tau_set_load(set, first, sheet, &trouble) &&
               strcmp(tau_sheet_attribute(sheet, "pid") ?: traced, traced) != 0;
    }
    return false;
}

static void *open_profiles(struct run *run, const char *const *paths, GError **error)
{
    struct tau_set *set = g_file_test(paths[0], G_FILE_TEST_IS_DIR)
                              ? tau_set_find(paths[0], NULL, error)
                              : tau_set_of_files(paths, error);

    if (!set)
        return NULL;
    if (is_of_another_run(run, set)) {
        run_note(run,
                 "only the trace in %s is read, as the profiles there are of another run; to read "
                 "those, move the trace away",
                 run->dir);
        tau_set_free(set);
        return NULL;
    }

    struct profiles *profiles = g_new0(struct profiles, 1);
    g_autoptr(GArray) lives = g_array_new(FALSE, FALSE, sizeof(struct life));

    profiles->set = set;
    profiles->sheet = tau_sheet_new(set->metrics->len);
    tau_meanings_init(&profiles->meanings, run, set);
    if (!add_threads(run, profiles, lives, error) ||
        (!lives->len && !run->processes->len &&
         !fail(error, "the profiles in %s all end before their first timer", paths[0]))) {
        free_profiles(profiles);
        return NULL;
    }
    place_in_time(run, lives);
    pass_on_notes(run, set);
    run->is_damaged |= set->is_cut;
    profiles->meanings.is_sealed = profiles->sheet->skips_metadata = true;
    return profiles;
}

/* A profile never says whom a message came from, nor whom it went to without TAU_COMM_MATRIX. */
static void add_traced_messages(void *digest, const struct thread *thread, bool with_sends,
                                GArray *rows)
{
    g_autoptr(GArray) traced = g_array_new(FALSE, FALSE, sizeof(struct row));
    g_autoptr(GHashTable) parents = g_hash_table_new(NULL, NULL);

    importer_tau_trace.figures(digest, thread, &(struct figures){.rows = traced});
    for (guint i = rows->len; i-- > 0;)
        g_hash_table_insert(parents, GUINT_TO_POINTER(g_array_index(rows, struct row, i).region),
                            GUINT_TO_POINTER(g_array_index(rows, struct row, i).parent));
    for (guint i = 0; i < traced->len; i++) {
        struct row row = g_array_index(traced, struct row, i);

        if (!kind_is_message(row.kind) || (row.kind == TAUT_KIND_SEND && !with_sends))
            continue;
        row.calls = row.subcalls = 0;
        row.inclusive = row.exclusive = 0;
        row.parent = GPOINTER_TO_UINT(g_hash_table_lookup(parents, GUINT_TO_POINTER(row.region)));
        g_array_append_val(rows, row);
    }
}

static void read_figures(void *data, const struct thread *thread, struct figures *figures)
{
    struct profiles *profiles = data;
    const struct run *run = profiles->meanings.run;
    const struct tau_member *member = tau_set_member(profiles->set, tau_id_of(thread));
    void *digest = import_data(run, &importer_tau_trace);
    g_autoptr(GError) error = NULL;

    if (thread->lane)
        return;
    if (!member) {
        if (digest)
            importer_tau_trace.figures(digest, thread, figures);
    } else if (tau_set_load(profiles->set, member, profiles->sheet, &error)) {
        tau_sheet_figures(&profiles->meanings, profiles->sheet, figures);
        if (digest && thread->uses_mpi)
            add_traced_messages(digest, thread, !profiles->has_matrix, figures->rows);
    } else {
        run_note(profiles->meanings.run, "%s", error->message);
    }
}

struct tau_set *tau_imported_set(const struct run *run)
{
    const struct profiles *profiles = import_data(run, &importer_tau_profile);

    return profiles ? profiles->set : NULL;
}

const struct importer importer_tau_profile = {
    .open = open_profiles,
    .free = free_profiles,
    .figures = read_figures,
};
