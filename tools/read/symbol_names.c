#include "tools/read/symbol_names.h"

#include <string.h>

#include "tools/read/run.h"

char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

enum { LONGEST_ARGUMENTS = 24, LONGEST_MANGLED = 4096 };

/* g_str_has_prefix would measure all of `text` each time. */
static bool begins(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* The length of the group that `text` opens, to the end if it is not closed. */
static gsize group_length(const char *text)
{
    char open = *text, close = open == '(' ? ')' : open == '<' ? '>' : ']';
    gsize length = 0;

    for (int depth = 0; text[length] && (depth > 0 || length == 0); length++)
        depth += (text[length] == open) - (text[length] == close);
    return length;
}

/* Of an operator's name, in which brackets and spaces are not what they seem. */
static gsize operator_length(const char *name, const char *at)
{
    gsize length = strlen("operator");

    if (!begins(at, "operator") || g_ascii_isalnum(at[length]) || at[length] == '_' ||
        (at > name && at[-1] != ':' && at[-1] != ' '))
        return 0;
    if (begins(at + length, "()") || begins(at + length, "[]"))
        return length + 2;
    return length +
           (at[length] == ' ' ? strcspn(at + length, "(<") : strspn(at + length, "<>=-+*/%^&|!~,"));
}

/* Of words that are left out. */
static gsize noise_length(const char *at)
{
    static const char *const qualifiers[] = {" const", " volatile", " &&", " &"};
    static const char anonymous[] = "(anonymous namespace)::";

    for (gsize i = 0; i < G_N_ELEMENTS(qualifiers); i++)
        if (begins(at, qualifiers[i]) && strchr(" :*&", at[strlen(qualifiers[i])]))
            return strlen(qualifiers[i]);
    if (begins(at, anonymous))
        return strlen(anonymous);
    return *at == '(' || *at == '[' ? group_length(at) : 0;
}

char *symbol_name_shorten(const char *name)
{
    GString *brief = g_string_new(NULL);
    gsize length;

    for (const char *at = name; *at; at += length) {
        length = noise_length(at);
        if (length)
            continue;
        length = operator_length(name, at);
        if (length) {
            g_string_append_len(brief, at, (gssize)length);
            length += at[length] == ' ';
        } else if (*at == '<') {
            length = group_length(at);
            g_string_append_len(brief, length > LONGEST_ARGUMENTS ? "<...>" : at,
                                length > LONGEST_ARGUMENTS ? -1 : (gssize)length);
        } else {
            length = 1;
            /* What came before a space was the return type, or words such as "thunk to". */
            if (*at == ' ')
                g_string_truncate(brief, 0);
            else
                g_string_append_c(brief, *at);
        }
    }
    return g_string_free(brief, FALSE);
}

/* As gfortran, Intel's compilers and flang spell them. */
static char *fortran_procedure(const char *symbol)
{
    static const char pattern[] =
        "^(?|__(\\w+)_MOD_(\\w+)|([a-z]\\w*)_mp_(\\w+)_|_QM([a-z0-9_]+)P([a-z0-9_]+))$";
    static GRegex *regex;

    if (g_once_init_enter(&regex))
        g_once_init_leave(&regex, g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
    return g_regex_replace(regex, symbol, -1, 0, "\\1::\\2", 0, NULL);
}

/* Without a clone's suffix. gcc's name for a coroutine's body also has a dot inside it. */
static char *demangle(const char *symbol)
{
    g_autofree char *plain = run_clean_text(symbol, MIN(strcspn(symbol, "@"), LONGEST_MANGLED));
    char *demangled = NULL;

    for (char *end = plain; !demangled && *end;) {
        end += 1 + strcspn(end + 1, ".");

        g_autofree char *part = g_strndup(plain, (gsize)(end - plain));

        demangled = __cxa_demangle(part, NULL, NULL, &(int){0});
    }
    return demangled;
}

char *symbol_name_readable(const char *symbol)
{
    /* clang's names for parallel regions begin with a dot. */
    symbol += symbol[0] == '.' && symbol[1];
    /* glibc calls its own functions by an alias. */
    if (g_str_has_prefix(symbol, "__GI_") && symbol[strlen("__GI_")])
        symbol += strlen("__GI_");

    gsize length = strcspn(symbol, ".@") ?: strlen(symbol);
    g_autofree char *plain = run_clean_text(symbol, MIN(length, LONGEST_MANGLED));
    g_autofree char *demangled = g_str_has_prefix(plain, "_Z") ? demangle(symbol) : NULL;
    g_autofree char *brief = demangled ? symbol_name_shorten(demangled) : fortran_procedure(plain);

    return run_clean_text(brief && *brief ? brief : plain, G_MAXSIZE);
}
