/*
 * Which calls a selection wants. A scope must be judged when it opens, before its length is known,
 * so a pass ahead of the replay finds the verdicts on scopes.
 */
#ifndef TAUT_EXPORT_JUDGEMENT_H
#define TAUT_EXPORT_JUDGEMENT_H

#include "tools/export/export.h"

enum verdict { UNWANTED, WANTED, LONG };

struct criteria {
    gint64 from, until, shortest;
    gint64 long_enough;
};

/* Never worse for a scope than for a call inside it. */
static inline enum verdict judge(const struct criteria *criteria, const struct call *call)
{
    gint64 length = call->end - call->start;

    if (length < criteria->shortest || call->end < criteria->from || call->start > criteria->until)
        return UNWANTED;
    return length >= criteria->long_enough ? LONG : WANTED;
}

/* Makes the pass, unless the export gives up. */
struct judgement *judgement_new(struct export *export, const struct criteria *criteria);

/* On the next scope that the line opens. */
enum verdict judgement_next(struct judgement *judgement, guint line);

/* False if any verdicts were lost on the disk. */
bool judgement_free(struct judgement *judgement, GError **error);

#endif
