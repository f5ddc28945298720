#include "tools/read/tau/profile_markup.h"

#include <string.h>

static bool is_item(const char *element)
{
    return g_strv_contains((const char *[]){"attribute", "metric", "event", "userevent", NULL},
                           element);
}

static void start_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element,
                          const char **keys, const char **values, void *data, GError **error)
{
    struct tau_markup *markup = data;

    g_string_truncate(markup->text, 0);
    if (is_item(element)) {
        g_string_truncate(markup->name, 0);
        g_string_truncate(markup->data, 0);
    }
    if (markup->start)
        markup->start(markup, element, keys, values, error);
}

static void end_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element, void *data,
                        GError **error)
{
    struct tau_markup *markup = data;

    if (strcmp(element, "name") == 0)
        g_string_assign(markup->name, markup->text->str);
    else if (strcmp(element, "value") == 0 || strcmp(element, "group") == 0)
        g_string_assign(markup->data, markup->text->str);
    else if (strcmp(element, "attribute") == 0 && markup->sheet)
        tau_sheet_add_attribute(markup->sheet, markup->name->str, markup->data->str);
    if (markup->end)
        markup->end(markup, element, error);
    g_string_truncate(markup->text, 0);
}

static void take_text(G_GNUC_UNUSED GMarkupParseContext *context, const char *text, gsize length,
                      void *data, G_GNUC_UNUSED GError **error)
{
    g_string_append_len(((struct tau_markup *)data)->text, text, (gssize)length);
}

void tau_markup_begin(struct tau_markup *markup)
{
    static const GMarkupParser parser = {start_element, end_element, take_text, NULL, NULL};

    markup->context =
        g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, markup, NULL);
    markup->text = g_string_new(NULL);
    markup->name = g_string_new(NULL);
    markup->data = g_string_new(NULL);
}

void tau_markup_clear(struct tau_markup *markup)
{
    g_markup_parse_context_free(markup->context);
    g_string_free(markup->text, TRUE);
    g_string_free(markup->name, TRUE);
    g_string_free(markup->data, TRUE);
}

bool tau_markup_feed(struct tau_markup *markup, char *bytes, gsize length, GError **error)
{
    /* TAU leaves a NUL between the parts that it got from different ranks. */
    for (char *nul = bytes; (nul = memchr(nul, '\0', length - (gsize)(nul - bytes)));)
        *nul = ' ';

    g_autofree char *valid = g_utf8_make_valid(bytes, (gssize)length);

    return g_markup_parse_context_parse(markup->context, valid, -1, error);
}
