#include "tools/experiment/value.h"

#include <string.h>

#include "runtime/record/environment.h"
#include "tools/experiment/files.h"
#include "tools/experiment/names.h"
#include "tools/experiment/ranks.h"

const struct value_type value_boolean = {VALUE_BOOLEAN, "true or false", NULL};
const struct value_type value_choice = {VALUE_CHOICE, "true, false or auto", NULL};
const struct value_type value_size = {VALUE_QUANTITY, "a size, or unlimited", &quantity_size};
const struct value_type value_count = {VALUE_QUANTITY, "a count, or unlimited", &quantity_count};
const struct value_type value_time = {VALUE_QUANTITY, "a time, or unlimited", &quantity_time};
const struct value_type value_time_or_auto = {VALUE_QUANTITY, "a time, auto or unlimited",
                                              &quantity_time_or_auto};
const struct value_type value_delay = {VALUE_QUANTITY, "a time", &quantity_delay};
const struct value_type value_text = {VALUE_TEXT, "text", NULL};
const struct value_type value_directory = {VALUE_PATH, "a directory", NULL};
const struct value_type value_path = {VALUE_PATH, "a file", NULL};
const struct value_type value_names = {VALUE_NAMES, "a list of names, or none", NULL};
const struct value_type value_ranks = {VALUE_RANKS, "all, or a list of ranks and ranges", NULL};
const struct value_type value_formats = {VALUE_NAMES, "a list of formats, or none", NULL};
const struct value_type value_domains = {VALUE_NAMES, "a list of domains", NULL};
const struct value_type value_map = {VALUE_MAP, "a map of names to values", NULL};

bool value_is_list(const struct value_type *type)
{
    return type->kind == VALUE_RANKS || type->kind == VALUE_NAMES;
}

static const char *const switch_words[] = {"auto", "true", "false", "yes", "no",
                                           "on",   "off",  "1",     "0",   NULL};

static bool parse_choice(const char *text, guint64 *field, GError **error)
{
    int word = names_choose(text, switch_words, "word", error);

    if (word < 0)
        return false;
    *field = word == 0 ? TAUT_SETTING_AUTO : (guint64)word % 2;
    return true;
}

static bool parse_boolean(const char *text, bool *field, GError **error)
{
    int word = names_choose(text, switch_words + 1, "word", error);

    if (word < 0)
        return false;
    *field = word % 2 == 0;
    return true;
}

static const char *const domains[] = {"user", "kernel", "supervisor", "interrupt", NULL};

static bool parse_names(const char *text, const char *const *valid, GStrv *field, GError **error)
{
    g_auto(GStrv) items = g_strsplit_set(text, "+, ", -1);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    bool none = false;

    for (char **item = items; *item; item++) {
        const char *name = *item;

        if (!*name)
            continue;
        if (names_match(name, "none")) {
            none = true;
            continue;
        }
        if (valid) {
            int index = names_choose(name, valid, valid == domains ? "domain" : "format", error);

            if (index < 0)
                return false;
            name = valid[index];
        }
        if (!g_ptr_array_find_with_equal_func(chosen, name, g_str_equal, NULL))
            g_ptr_array_add(chosen, (char *)name);
    }
    if (none && chosen->len > 0)
        return fail(error, "'none' cannot be listed together with '%s'", (char *)chosen->pdata[0]);
    g_ptr_array_add(chosen, NULL);
    g_strfreev(*field);
    *field = g_strdupv((char **)chosen->pdata);
    return true;
}

#define VARIABLE_PATTERN "\\$(?|([A-Za-z_]\\w*)|\\{([A-Za-z_]\\w*)\\})"

/* One that is not set would silently move the results, so it stops the expansion. */
static gboolean expand_variable(const GMatchInfo *match, GString *path, gpointer unset)
{
    char *name = g_match_info_fetch(match, 1);
    const char *value = g_getenv(name);

    if (!value && g_str_equal(name, "USER"))
        value = g_get_user_name();
    if (!value || !*value) {
        *(char **)unset = name;
        return TRUE;
    }
    g_string_append(path, value);
    g_free(name);
    return FALSE;
}

static char *parse_path(const char *typed, GError **error)
{
    if (!*typed)
        return g_strdup("");

    g_autoptr(GRegex) variable = g_regex_new(VARIABLE_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autofree char *unset = NULL;
    g_autofree char *text =
        g_regex_replace_eval(variable, typed, -1, 0, 0, expand_variable, &unset, NULL);

    if (unset) {
        fail(error, "the variable %.80s in '%.200s' is not set", unset, typed);
        return NULL;
    }

    g_autofree char *here = g_get_current_dir();
    g_autofree char *path = files_expand_path(g_str_equal(text, ".") ? here : text, here, error);

    if (!path)
        return NULL;
    if (!g_utf8_validate(path, -1, NULL))
        fail(error, "the full path of '%.80s' is not UTF-8", typed);
    else if (g_regex_match_simple("\\$[A-Za-z_{]", path, 0, 0))
        fail(error, "only $NAME and ${NAME} are expanded, and only once; that leaves '%.200s'",
             path);
    else
        return g_steal_pointer(&path);
    return NULL;
}

/* Takes `text`, which is NULL after a failure. */
static bool store_text(char **field, char *text)
{
    if (!text)
        return false;
    g_free(*field);
    *field = text;
    return true;
}

bool value_parse(const struct value_type *type, const char *text, const char *const *formats,
                 void *field, GError **error)
{
    if (!g_utf8_validate(text, -1, NULL))
        return fail(error, "the value is not UTF-8");

    /* Normalising turns the no-break spaces of pasted text into plain ones. */
    g_autofree char *plain = g_strstrip(g_utf8_normalize(text, -1, G_NORMALIZE_NFKC));

    if (!*plain && type->kind <= VALUE_QUANTITY)
        return fail(error, "the value is missing; give %s", type->syntax);
    switch (type->kind) {
    case VALUE_BOOLEAN:
        return parse_boolean(plain, field, error);
    case VALUE_CHOICE:
        return parse_choice(plain, field, error);
    case VALUE_QUANTITY:
        return quantity_parse(type->quantity, plain, field, error);
    case VALUE_TEXT:
        return store_text(field, g_strdup(text));
    case VALUE_PATH:
        return store_text(field, parse_path(text, error));
    case VALUE_RANKS:
        return store_text(field, ranks_normalise(plain, error));
    case VALUE_NAMES:
        if (type == &value_domains)
            return parse_names(plain, domains, field, error);
        return parse_names(plain, type == &value_formats ? formats : NULL, field, error);
    default:
        return fail(error, "expected %s", type->syntax);
    }
}

char *value_show(const struct value_type *type, const void *field)
{
    switch (type->kind) {
    case VALUE_BOOLEAN:
        return g_strdup(*(const bool *)field ? "true" : "false");
    case VALUE_CHOICE:
        return g_strdup((const char *[]){"false", "true", "auto"}[*(const guint64 *)field]);
    case VALUE_QUANTITY:
        return quantity_show(type->quantity, *(const guint64 *)field);
    case VALUE_NAMES:
        return **(const GStrv *)field ? value_show_flat(type, field) : g_strdup("none");
    default:
        return value_show_flat(type, field);
    }
}

bool value_parse_flat(const struct value_type *type, const char *text, void *field, GError **error)
{
    if (type->kind == VALUE_CHOICE)
        return g_ascii_string_to_unsigned(text, 10, 0, TAUT_SETTING_AUTO, field, error);
    if (type->kind == VALUE_QUANTITY)
        return g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, field, error);
    return value_parse(type, text, NULL, field, error);
}

char *value_show_flat(const struct value_type *type, const void *field)
{
    switch (type->kind) {
    case VALUE_BOOLEAN:
        return g_strdup(*(const bool *)field ? "1" : "0");
    case VALUE_CHOICE:
    case VALUE_QUANTITY:
        return g_strdup_printf("%" G_GUINT64_FORMAT, *(const guint64 *)field);
    case VALUE_NAMES:
        return g_strjoinv("+", *(const GStrv *)field);
    default:
        return g_strdup(*(char *const *)field);
    }
}

void value_clear(const struct value_type *type, void *field)
{
    if (type->kind == VALUE_NAMES)
        g_strfreev(*(GStrv *)field);
    else if (type->kind > VALUE_QUANTITY)
        g_free(*(char **)field);
}
