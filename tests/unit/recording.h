/* Makes records in the scratch directory, with a forked child for each rank. */
#ifndef TAUT_TESTS_RECORDING_H
#define TAUT_TESTS_RECORDING_H

#include "tests/unit/fake_clock.h"
#include "tests/unit/mock_probe.h"
#include "tools/pack/node.h"
#include "tools/report/summary.h"

#include "tests/unit/template_fixture.h"

#define RESULTS "results"
#define RANK_STDERR "stderr.txt"

/* Runs tests in a scratch directory. */
#define run_record_tests(tests)                                                                    \
    cmocka_run_group_tests(tests, template_fixture_setup, template_fixture_teardown)

/* Each rank has a node to itself, whose file is record/nodeRANK.raw. */
struct recording {
    int ranks;
    void (*program)(int rank, void *data); /* runs after mock_init; the rank exits if it returns */
    void *data;
    const char *settings; /* flat items that replace those of an unlimited, folding trace */
    bool has_real_clock;
    struct clock_fault faults[MOCK_RANKS];
    int probes;      /* of each node's clock: none, one at the start, or one at each end */
    int64_t elapsed; /* when the nodes save what is live, and take the second probe */
};

/* Replaces RESULTS. Returns the wait status of the last rank; those before it must exit with 0. */
int record(const struct recording *recording);

void pack_results(void);

/* These fail the test on an error. */
struct run *open_run(const char *path);
struct run *open_results(void);
struct summary *open_summary(const char *dir); /* after writing every format into "." */
char *read_text(const char *path);

void assert_no_error(const GError *error);

#endif
