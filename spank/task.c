/* A task's process before its exec, as the user: sets the runtime's variables. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/record/environment.h"
#include "spank/config.h"
#include "spank/contexts.h"
#include "spank/helper.h"
#include "spank/preload.h"
#include "spank/protocol.h"
#include "spank/signpost.h"

#define VARIABLE_KEY "env."

static char *unescape(char *text)
{
    char *out = text;

    for (const char *in = text; *in; in++) {
        if (in[0] == '%' && in[1] && in[2]) {
            *out++ = (char)strtol((char[]){in[1], in[2], '\0'}, NULL, 16);
            in += 2;
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
    return text;
}

/* Done here rather than by a helper, which every task would have to start. */
static void set_template_variables(spank_t spank, const char *settings)
{
    char *items = strdup(settings), *rest = items;

    for (char *value; (value = strsep(&rest, ";"));) {
        const char *key = strsep(&value, "=");

        if (value && strncmp(key, VARIABLE_KEY, strlen(VARIABLE_KEY)) == 0)
            step_setenv(spank, key + strlen(VARIABLE_KEY), unescape(value));
    }
    free(items);
}

static void set_preload(spank_t spank, const char *settings)
{
    char library[PATH_MAX];

    snprintf(library, sizeof library, "%s/" PRELOAD_PATH, config.prefix);
    char *list = preload_list(library, settings, step_getenv(spank, "LD_PRELOAD"));

    if (list)
        step_setenv(spank, "LD_PRELOAD", list);
    free(list);
}

static bool begin_batch(spank_t spank, const struct step *step)
{
    char output[PATH_MAX] = "";

    if (readlink("/proc/self/fd/1", output, sizeof output - 1) > 0)
        step_setenv(spank, STEP_ENV_OUTPUT, output);
    return step_begin(spank, step, true);
}

static void start_node(spank_t spank)
{
    const struct helper helper = {.seconds = config.timeout,
                                  .environment = step_environment(spank)};
    char number[16], **command = NULL;
    uint32_t task = 0;
    int words = 0;

    spank_get_item(spank, S_TASK_GLOBAL_ID, &task);
    spank_get_item(spank, S_JOB_ARGV, &words, &command);
    snprintf(number, sizeof number, "%u", task);
    helper_run_phase(&helper, "start", (const char *[]){number, words ? command[0] : "", NULL},
                     NULL);
}

void task_inject(spank_t spank, const struct step *step, const char *live, bool first_on_node)
{
    if (step->is_batch && !begin_batch(spank, step))
        return;
    signpost_follow(spank);

    const char *dir = step_getenv(spank, STEP_ENV_DIR);
    const char *settings = step_getenv(spank, STEP_ENV_SETTINGS);

    if (!dir || !settings)
        return;
    step_setenv(spank, TAUT_ENV_DIR, dir);
    step_setenv(spank, TAUT_ENV_LIVE, live);
    step_setenv(spank, TAUT_ENV_SETTINGS, settings);
    /* A launcher's step, or a further component of a heterogeneous one, may share the node. */
    if (!step_is_owner(spank, step)) {
        step_setenv(spank, TAUT_ENV_PART, step->name);
        step_setenv(spank, TAUT_ENV_PART_LIVE, live);
    }
    if (first_on_node)
        start_node(spank);
    set_template_variables(spank, settings);
    set_preload(spank, settings);
}
