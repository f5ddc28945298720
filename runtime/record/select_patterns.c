#include "runtime/record/select_patterns.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum style { AS_FILE, AS_ROUTINE, AS_FORTRAN };

enum { NAME_BYTES = 1024 };

static int length_of(struct taut_span span)
{
    return (int)(span.end - span.start);
}

static bool is_same(char wanted, char found, enum style style)
{
    return wanted == found || (style == AS_FILE && wanted == '?') ||
           (style == AS_FORTRAN && tolower((unsigned char)wanted) == found);
}

/* Only the latest wildcard is ever taken back, so the time is at most the lengths' product. */
static bool matches(struct taut_span pattern, struct taut_span text, enum style style)
{
    char wildcard = style == AS_FILE ? '*' : '#';
    const char *wanted = pattern.start, *at = text.start, *retry_wanted = NULL, *retry_at = NULL;

    while (at < text.end) {
        if (wanted < pattern.end && *wanted == wildcard) {
            retry_wanted = ++wanted;
            retry_at = at;
        } else if (wanted < pattern.end && is_same(*wanted, *at, style)) {
            wanted++;
            at++;
        } else if (retry_wanted) {
            wanted = retry_wanted;
            at = ++retry_at;
        } else {
            return false;
        }
    }
    while (wanted < pattern.end && *wanted == wildcard)
        wanted++;
    return wanted == pattern.end;
}

/* Back from `end` to just after a `stop` that is in no brackets, or to `start`. */
static const char *back_to(const char *start, const char *end, char stop)
{
    for (int depth = 0; end > start && (depth > 0 || end[-1] != stop); end--)
        depth += (strchr(")>}", end[-1]) != NULL) - (strchr("(<{", end[-1]) != NULL);
    return end;
}

struct taut_routine taut_routine_split(const char *text)
{
    struct taut_span whole = {text, text + strlen(text)};
    const char *close = strrchr(text, ')');
    const char *inside = close ? back_to(text, close, '(') : text;

    if (inside == text)
        return (struct taut_routine){whole, whole, {text, text}};

    const char *end = inside - 1, *symbol = memmem(text, (size_t)(end - text), "operator", 8);

    while (end > text && end[-1] == ' ')
        end--;

    const char *start = back_to(text, symbol ? symbol : end, ' ');

    while (start < end && (*start == '*' || *start == '&'))
        start++;
    return (struct taut_routine){whole, {start, end}, {inside - 1, close + 1}};
}

/* The parser writes "const int &" where the demangler writes "int const&". */
static struct taut_span plain_parameters(struct taut_span parameters, char out[NAME_BYTES])
{
    char *end = out;

    for (const char *at = parameters.start; at < parameters.end && end < out + NAME_BYTES; at++) {
        if (strncmp(at, "const", 5) == 0)
            at += 4;
        else if (strncmp(at, "(void)", 6) == 0)
            *end++ = '(', at += 4;
        else if (*at != ' ')
            *end++ = *at;
    }
    return (struct taut_span){out, end};
}

/* From "refine_", gfortran's "__grid_MOD_refine", or Intel's "grid_mp_refine_". */
static bool matches_in_fortran(struct taut_span pattern, struct taut_span symbol)
{
    const char *gnu = strstr(symbol.start, "_MOD_"), *intel = strstr(symbol.start, "_mp_");
    struct taut_span module = {symbol.start, symbol.start}, routine = symbol;
    char both[NAME_BYTES];

    if (gnu && gnu > symbol.start + 2) {
        module = (struct taut_span){symbol.start + 2, gnu};
        routine.start = gnu + strlen("_MOD_");
    } else if (length_of(symbol) > 1 && symbol.end[-1] == '_') {
        routine.end--;
        if (intel && intel + strlen("_mp_") < routine.end) {
            module.end = intel;
            routine.start = intel + strlen("_mp_");
        }
    } else {
        return false;
    }
    snprintf(both, sizeof both, "%.*s::%.*s", length_of(module), module.start, length_of(routine),
             routine.start);
    return matches(pattern, routine, AS_FORTRAN) ||
           (length_of(module) > 0 &&
            matches(pattern, (struct taut_span){both, both + strlen(both)}, AS_FORTRAN));
}

bool taut_routine_matches(const struct taut_routine *pattern, const struct taut_routine *name)
{
    char wanted[NAME_BYTES], found[NAME_BYTES];

    if (matches(pattern->whole, name->bare, AS_ROUTINE))
        return true;
    /* A wildcard must not take a template's result for its name. */
    if (matches(pattern->whole, (struct taut_span){name->bare.start, name->whole.end}, AS_ROUTINE))
        return true;
    if (length_of(pattern->parameters) == 0)
        return matches_in_fortran(pattern->whole, name->whole);
    if (!matches(pattern->bare, name->bare, AS_ROUTINE))
        return false;
    /* A C symbol has no parameters, so a pattern that goes by those alone cannot be told. */
    if (length_of(name->parameters) == 0)
        return (int)strspn(pattern->bare.start, "#") < length_of(pattern->bare);
    return matches(plain_parameters(pattern->parameters, wanted),
                   plain_parameters(name->parameters, found), AS_ROUTINE);
}

bool taut_file_matches(struct taut_span pattern, struct taut_span path)
{
    while (strncmp(pattern.start, "./", 2) == 0 || strncmp(pattern.start, "../", 3) == 0)
        pattern.start = strchr(pattern.start, '/') + 1;
    while (!matches(pattern, path, AS_FILE)) {
        const char *slash = strchr(path.start, '/');

        if (!slash)
            return false;
        path.start = slash + 1;
    }
    return true;
}
