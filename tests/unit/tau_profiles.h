/* What the tests of TAU's profiles share. These fail the test on an error. */
#ifndef TAUT_TESTS_TAU_PROFILES_H
#define TAUT_TESTS_TAU_PROFILES_H

#include "tests/unit/listing.h"
#include "tests/unit/recording.h"
#include "tools/read/tau/profile_set.h"

#define TAU_SAMPLES SOURCE_DIR "/tests/samples/tau/"

/* Replaces the folder `dir`. */
void write_tau(struct run *run, const char *format, const char *dir, struct export_options options);

/* Every name, number and attribute of the profiles in `dir`, a line each. Free it. */
char *spell_profiles(const char *dir);

/* Whether one of the run's notes holds that. */
bool has_note(const struct run *run, const char *part);

#endif
