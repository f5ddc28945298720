/* How much of the step the record covers: which ranks are missing, short, or ended badly. */
#ifndef TAUT_ANALYSE_COVERAGE_H
#define TAUT_ANALYSE_COVERAGE_H

#include "tools/experiment/plan.h"
#include "tools/read/run.h"

struct coverage {
    bool is_complete;
    guint ranks;        /* that were launched */
    GPtrArray *remarks; /* sentences, each about a set of ranks or nodes that are alike */
};

/* `plan` may be NULL. */
struct coverage *coverage_assess(const struct run *run, const struct plan *plan);

void coverage_free(struct coverage *coverage);
typedef struct coverage Coverage;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Coverage, coverage_free)

#endif
