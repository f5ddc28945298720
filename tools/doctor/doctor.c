#include "tools/doctor/doctor.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "tools/doctor/attempt.h"
#include "tools/doctor/cluster.h"
#include "tools/doctor/examination.h"
#include "tools/experiment/names.h"
#include "tools/experiment/spec.h"
#include "tools/export/export.h"
#include "tools/installation.h"
#include "tools/tree.h"

/* A check that is only ON_NODES comes after `job`, and is made here if that reached no node. */
enum { HERE = 1, ON_NODES = 2 };

static const struct check {
    const char *name, *subject;
    void (*run)(struct examination *exam);
    unsigned places;
} checks[] = {
    {"plugin", "plugstack.conf, the plugin's Slurm release, and who may change its files",
     check_plugin, HERE | ON_NODES},
    {"templates", "site.yaml and every template", check_templates, HERE},
    {"scratch", "the live directory, /dev/shm and the results directory", check_scratch,
     HERE | ON_NODES},
    {"run", "a small program, measured on this machine", check_run, HERE},
    {"mpi", "each MPI on this machine, measured as it starts and ends", check_mpi, HERE},
    {"job", "a small measured job, whose tasks also check their nodes", check_job, HERE},
    {"clock", "the time source, across processors", check_clock, ON_NODES},
    {"sampling", "whether samples can be taken", check_sampling, ON_NODES},
    {"counters", "which counters can be read", check_counters, ON_NODES},
};

enum { CHECK_COUNT = G_N_ELEMENTS(checks) };

const char *const *doctor_check_names(void)
{
    static const char *names[CHECK_COUNT + 1];

    for (int i = 0; i < CHECK_COUNT; i++)
        names[i] = checks[i].name;
    return names;
}

char *doctor_describe_checks(void)
{
    GString *text = g_string_new("Checks:\n");

    for (int i = 0; i < CHECK_COUNT; i++)
        g_string_append_printf(text, "  %-10s %s\n", checks[i].name, checks[i].subject);
    return g_string_free(text, FALSE);
}

G_GNUC_PRINTF(4, 0)
static void add(struct examination *exam, enum level level, const char *remedy, const char *format,
                va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);

    verdicts_add(exam->verdicts, level, exam->check, g_get_host_name(), text, remedy);
}

void say_ok(struct examination *exam, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    add(exam, LEVEL_OK, "", format, arguments);
    va_end(arguments);
}

void say(struct examination *exam, enum level level, const char *remedy, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    add(exam, level, remedy, format, arguments);
    va_end(arguments);
}

static bool choose(char *const *names, bool chosen[CHECK_COUNT], GError **error)
{
    for (int i = 0; i < CHECK_COUNT; i++)
        chosen[i] = !*names;
    for (; *names; names++) {
        int index = names_choose(*names, doctor_check_names(), "check", error);

        if (index < 0)
            return false;
        chosen[index] = true;
    }
    return true;
}

static char *results_place(const char *typed, const char *prefix)
{
    if (typed)
        return tree_absolute(typed);

    g_autoptr(Draft) draft = spec_resolve(NULL, prefix, export_names(), NULL);
    char *dir = tree_absolute(draft ? draft->experiment->output : "");

    /* The first job makes what is missing. We may be root, and would shut the users out of it. */
    while (access(dir, F_OK) != 0 && errno == ENOENT) {
        g_autofree char *missing = dir;

        dir = g_path_get_dirname(missing);
    }
    return dir;
}

static bool is_due(const struct examination *exam, const struct check *check)
{
    if (exam->request->is_node_side)
        return check->places & ON_NODES;
    return check->places & HERE || !exam->has_seen_nodes;
}

static int position_of(gconstpointer verdict)
{
    return names_choose((*(struct verdict *const *)verdict)->check, doctor_check_names(), "check",
                        NULL);
}

static gint compare_positions(gconstpointer a, gconstpointer b)
{
    return position_of(a) - position_of(b);
}

GPtrArray *doctor_examine(const struct doctor_request *request, GError **error)
{
    bool chosen[CHECK_COUNT];

    if (!choose(request->checks, chosen, error))
        return NULL;

    g_autofree char *prefix = installation_path("");
    g_autofree char *dir = results_place(request->dir, prefix);
    g_autoptr(GPtrArray) node_checks = g_ptr_array_new();
    struct examination exam = {request, verdicts_new(), "job", node_checks, prefix, .dir = dir};

    for (int i = 0; i < CHECK_COUNT; i++)
        if (chosen[i] && checks[i].places & ON_NODES)
            g_ptr_array_add(node_checks, (char *)checks[i].name);
    attempt_defer_interruptions();
    if (request->is_node_side)
        job_do_task(&exam);
    for (int i = 0; i < CHECK_COUNT; i++) {
        exam.check = checks[i].name;
        if (chosen[i] && is_due(&exam, &checks[i]))
            checks[i].run(&exam);
    }
    if (attempt_interruption())
        raise(attempt_interruption());
    cluster_free(exam.cluster);
    g_ptr_array_sort(exam.verdicts, compare_positions);
    return exam.verdicts;
}
