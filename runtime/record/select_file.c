#include "runtime/record/select_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/record/select_patterns.h"

/* Those from INSTRUMENT on are for other kinds of instrumentation. */
enum section { EXCLUDE, INCLUDE, FILE_EXCLUDE, FILE_INCLUDE, INSTRUMENT, LOOPS, NO_SECTION };

static const char *const section_names[NO_SECTION] = {"EXCLUDE_LIST",       "INCLUDE_LIST",
                                                      "FILE_EXCLUDE_LIST",  "FILE_INCLUDE_LIST",
                                                      "INSTRUMENT_SECTION", "LOOPS_LIST"};

struct taut_select_rule {
    enum section section;
    struct taut_routine routine; /* of a file's pattern, only `whole` counts */
};

__attribute__((format(printf, 2, 3))) static bool complain(struct taut_select_problem *problem,
                                                           const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(problem->text, sizeof problem->text, format, arguments);
    va_end(arguments);
    return false;
}

char *taut_select_file_read(const char *path, struct taut_select_problem *problem)
{
    char *text = calloc(1, TAUT_SELECT_MAX_BYTES + 2);
    int fd = text ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    ssize_t got = -1;
    size_t size = 0;

    while (fd >= 0 && (got = read(fd, text + size, TAUT_SELECT_MAX_BYTES + 1 - size)) > 0)
        size += (size_t)got;

    bool is_read = false;

    if (got < 0)
        complain(problem, "%s", strerror(errno));
    else if (size > TAUT_SELECT_MAX_BYTES)
        complain(problem, "it is larger than %d MiB", TAUT_SELECT_MAX_BYTES >> 20);
    else if (strlen(text) < size)
        complain(problem, "it is UTF-16 or not text; save it as UTF-8");
    else
        is_read = true;
    if (fd >= 0)
        close(fd);
    if (!is_read)
        free(text);
    return is_read ? text : NULL;
}

/* No-break spaces come with text that is copied from a web page. */
static char *trim(char *line)
{
    char *end = line;

    for (const char *at = line; *at; at++) {
        bool is_no_break = strncmp(at, "\xc2\xa0", 2) == 0;

        at += is_no_break;
        *end++ = (char)(is_no_break || *at == '\t' ? ' ' : *at);
    }
    while (end > line && end[-1] == ' ')
        end--;
    *end = '\0';
    return line + strspn(line, " ");
}

static char *unquote(char *line)
{
    size_t length = strlen(line);

    if (length < 2 || *line != '"' || line[length - 1] != '"')
        return line;
    line[length - 1] = '\0';
    return trim(line + 1);
}

static enum section section_of(const char *line, const char *verb)
{
    enum section section = EXCLUDE;

    if (strncasecmp(line, verb, strlen(verb)) != 0)
        return NO_SECTION;
    while (section < NO_SECTION && strcasecmp(line + strlen(verb), section_names[section]) != 0)
        section++;
    return section;
}

static void add_rule(struct taut_selection *selection, enum section section, char *pattern)
{
    bool is_file = section >= FILE_EXCLUDE;
    /* A name that is copied from a profile has its place after it. */
    char *place = is_file ? NULL : strstr(pattern, " [{");

    if (place)
        *place = '\0';
    selection->rules[selection->count++] =
        (struct taut_select_rule){section, taut_routine_split(pattern)};
    selection->has_files |= is_file;
    selection->has_routines |= !is_file;
}

static bool take_line(struct taut_selection *selection, enum section *section, char *line,
                      int number, struct taut_select_problem *problem)
{
    enum section begun = section_of(line, "BEGIN_"), ended = section_of(line, "END_");

    if (!*line || *line == '#')
        return true;
    if (*section == NO_SECTION) {
        *section = begun;
        return begun != NO_SECTION ||
               complain(problem,
                        "line %d: \"%.60s\" is in no list; a list starts with a line such "
                        "as BEGIN_EXCLUDE_LIST",
                        number, line);
    }
    if (ended == *section)
        *section = NO_SECTION;
    else if (begun != NO_SECTION || ended != NO_SECTION)
        return complain(problem, "line %d: %s comes before END_%s", number, line,
                        section_names[*section]);
    else if (*section < INSTRUMENT)
        add_rule(selection, *section, unquote(line));
    return true;
}

static bool take_lines(struct taut_selection *selection, struct taut_select_problem *problem)
{
    enum section section = NO_SECTION;
    char *next = selection->text;

    for (int number = 1; *next; number++) {
        char *line = next + (strncmp(next, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
        char *end = line + strcspn(line, "\r\n");

        next = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
        *end = '\0';
        if (!take_line(selection, &section, trim(line), number, problem))
            return false;
    }
    return section == NO_SECTION || complain(problem, "END_%s is missing", section_names[section]);
}

struct taut_selection *taut_selection_parse(const char *text, struct taut_select_problem *problem)
{
    struct taut_selection *selection = calloc(1, sizeof *selection);
    size_t lines = 1;

    for (const char *at = text; (at = strpbrk(at, "\r\n")); at++)
        lines++;
    if (selection) {
        selection->text = strdup(text);
        selection->rules = calloc(lines, sizeof *selection->rules);
    }
    if (!selection || !selection->text || !selection->rules)
        complain(problem, "%s", strerror(ENOMEM));
    else if (take_lines(selection, problem))
        return selection;
    taut_selection_free(selection);
    return NULL;
}

void taut_selection_free(struct taut_selection *selection)
{
    if (selection) {
        free(selection->text);
        free(selection->rules);
    }
    free(selection);
}

/* An include list drops all that is not on it, and exclusion wins. */
static bool keeps(const struct taut_selection *selection, enum section exclude,
                  const struct taut_routine *name)
{
    bool has_includes = false, is_included = false;

    for (size_t i = 0; i < selection->count; i++) {
        const struct taut_select_rule *rule = &selection->rules[i];

        if (rule->section != exclude && rule->section != exclude + 1)
            continue;

        bool matches = exclude == EXCLUDE ? taut_routine_matches(&rule->routine, name)
                                          : taut_file_matches(rule->routine.whole, name->whole);

        if (matches && rule->section == exclude)
            return false;
        has_includes |= rule->section != exclude;
        is_included |= matches;
    }
    return is_included || !has_includes;
}

bool taut_selection_keeps_routine(const struct taut_selection *selection, const char *name)
{
    struct taut_routine routine = taut_routine_split(name);

    return keeps(selection, EXCLUDE, &routine);
}

bool taut_selection_keeps_file(const struct taut_selection *selection, const char *path)
{
    return keeps(selection, FILE_EXCLUDE,
                 &(struct taut_routine){.whole = {path, path + strlen(path)}});
}
