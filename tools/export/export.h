/* The viewer formats. Each is one file here and one line in the table of export.c. */
#ifndef TAUT_EXPORT_EXPORT_H
#define TAUT_EXPORT_EXPORT_H

#include "tools/output.h"
#include "tools/read/replay.h"

struct export_options {
    guint64 viewer_calls; /* the most that a format for a browser may show */
};

struct exporter {
    const char *name, *file, *viewer;

    /* Writes the file's beginning, and returns the sink for its calls. */
    struct sink *(*begin)(struct run *run, const struct export_options *options,
                          struct output *output);

    /* Writes its end and frees the sink. Returns what the file leaves out, or NULL. */
    char *(*end)(struct sink *sink);
};

extern const struct exporter exporter_perfetto, exporter_paje;

/* Ends with NULL. */
const char *const *export_names(void);

struct exported {
    const struct exporter *exporter;
    char *remark; /* or NULL */
};

/* A line that says where the file is, what opens it, and what it leaves out. Free it. */
char *exported_describe(const struct exported *file, const char *dir);

/*
 * Writes `formats` into `dir` in one replay, whose sinks it sets. Returns an array of struct
 * exported; or NULL, leaving no file half written.
 */
GArray *export_run(struct run *run, char *const *formats, const char *dir,
                   const struct export_options *options, struct replay *replay, GError **error);

/* For exporters: a call's name is its region's with one of these, by enum call_form. */
extern const char *const export_form_suffixes[CALL_FORM_COUNT];

/* A dense number for that name, from 0. */
static inline guint export_label(const struct call *call)
{
    return call->region * CALL_FORM_COUNT + call->form;
}

#endif
