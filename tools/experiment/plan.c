#include "tools/experiment/plan.h"

#include <jansson.h>

#include "tools/experiment/files.h"

/* The size limit is above any command line, even with every byte escaped. */
enum { PLAN_VERSION = 1, PLAN_SIZE_MAX = 64 * 1024 * 1024 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

static char *plan_path(const char *dir)
{
    return g_build_filename(dir, "record", "plan.json", NULL);
}

bool plan_write(const struct plan *plan, const char *dir, GError **error)
{
    g_autofree char *path = plan_path(dir);
    g_autofree char *command = g_utf8_make_valid(plan->command, -1);
    g_autofree char *settings = experiment_to_settings(plan->experiment);
    json_error_t problem;
    g_autoptr(json_t) root =
        json_pack_ex(&problem, 0, "{s:i, s:s, s:s, s:I, s:I, s:s}", "version", PLAN_VERSION, "step",
                     plan->step, "command", command, "nodes", (json_int_t)plan->nodes, "tasks",
                     (json_int_t)plan->tasks, "settings", settings);

    if (!root)
        return fail(error, "cannot write %s: %s", path, problem.text);

    if (plan->linked_program) {
        json_object_set_new(root, "linkage", json_integer(plan->linkage));
        json_object_set_new(root, "linked_program", json_string(plan->linked_program));
    }
    if (plan->live_key)
        json_object_set_new(root, "live_key", json_string(plan->live_key));

    g_autofree char *json = json_dumps(root, JSON_INDENT(2));
    g_autofree char *text = g_strconcat(json, "\n", NULL);

    return g_file_set_contents(path, text, -1, error);
}

static bool parse_plan(struct plan *plan, const char *bytes, size_t length, GError **error)
{
    json_error_t problem;
    g_autoptr(json_t) root = json_loadb(bytes, length, JSON_REJECT_DUPLICATES, &problem);
    const char *step, *command, *settings;
    json_int_t version, nodes, tasks;

    if (!root)
        return fail(error, "line %d: %s", problem.line, problem.text);
    if (json_unpack_ex(root, &problem, 0, "{s:I}", "version", &version) != 0)
        return fail(error, "%s", problem.text);
    if (version != PLAN_VERSION)
        return fail(error, "the format is version %lld, and this Taut reads version %d",
                    (long long)version, PLAN_VERSION);
    if (json_unpack_ex(root, &problem, 0, "{s:s, s:s, s:I, s:I, s:s}", "step", &step, "command",
                       &command, "nodes", &nodes, "tasks", &tasks, "settings", &settings) != 0)
        return fail(error, "%s", problem.text);
    if (nodes < 0 || nodes > G_MAXUINT || tasks < 0 || tasks > G_MAXUINT)
        return fail(error, "the number of nodes or tasks is out of range");

    json_int_t linkage = json_integer_value(json_object_get(root, "linkage"));
    const char *linked_program = json_string_value(json_object_get(root, "linked_program"));
    const char *live_key = json_string_value(json_object_get(root, "live_key"));

    if (live_key && !g_uuid_string_is_valid(live_key))
        return fail(error, "live_key is not a UUID");
    *plan = (struct plan){
        .step = g_strdup(step),
        .command = g_strdup(command),
        .nodes = (guint)nodes,
        .tasks = (guint)tasks,
        .experiment = experiment_from_settings(settings, error),
        .linkage = linked_program ? CLAMP(linkage, 0, LINKAGE_STATIC_MPI) : LINKAGE_DYNAMIC,
        .linked_program = g_strdup(linked_program),
        .live_key = g_strdup(live_key),
    };
    return plan->experiment != NULL;
}

struct plan *plan_read(const char *dir, GError **error)
{
    g_autofree char *path = plan_path(dir);
    size_t length = 0;
    g_autofree char *bytes = files_read(path, PLAN_SIZE_MAX, &length, error);

    if (!bytes)
        return NULL;

    struct plan *plan = g_new0(struct plan, 1);

    if (parse_plan(plan, bytes, length, error))
        return plan;
    g_prefix_error(error, "%s: ", path);
    plan_free(plan);
    return NULL;
}

void plan_free(struct plan *plan)
{
    if (!plan)
        return;
    g_free(plan->step);
    g_free(plan->command);
    g_free(plan->linked_program);
    g_free(plan->live_key);
    experiment_free(plan->experiment);
    g_free(plan);
}
