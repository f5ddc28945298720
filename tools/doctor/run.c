/* The check `run`. */
#include "tools/doctor/trial.h"

void check_run(struct examination *exam)
{
    g_auto(Trial) trial = trial_run(exam, TRIAL_KEYS, NULL);

    if (trial.summary && trial_verify(trial.summary, 1, &trial.error))
        say_ok(exam, "`taut run` counted every call, and wrote the summary, report and timeline");
    else
        say(exam, LEVEL_FAILURE,
            "Mend any failure of `templates` or `scratch`, and see that TMPDIR has room. "
            "Otherwise reinstall Taut.",
            "`taut run` does not work: %s", trial.error->message);
}
