#include "tools/export/tau_profile/spelling.h"

#include <math.h>

#include "tools/export/digits.h"

void tau_put_text(struct output *output, const char *text)
{
    output_write(output, text, strlen(text));
}

/* Nearly all numbers are counts or whole nanoseconds, for which printf would take most of the time.
 */
void tau_put_number(struct output *output, double number)
{
    guint8 *at = output_room(output, G_ASCII_DTOSTR_BUF_SIZE + 1);
    guint64 thousandths = number >= 0 && number < 1e12 ? (guint64)(number * 1000 + 0.5) : 0;

    *at++ = ' ';
    if ((double)thousandths / 1000 == number) {
        at = put_number(at, thousandths / 1000);
        if (thousandths % 1000)
            for (at = put_digits(put_text(at, "."), thousandths % 1000, 3); at[-1] == '0';)
                at--;
    } else if (isfinite(number)) {
        at += strlen(g_ascii_formatd((char *)at, G_ASCII_DTOSTR_BUF_SIZE, "%.16G", number));
    } else {
        /* The spellings that both C and Java read. */
        at = put_text(at, isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity");
    }
    output->at = at;
}

void tau_put_readings(struct output *output, const struct tau_event *event)
{
    const double numbers[] = {event->count, event->most, event->least, event->mean, event->squares};

    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++)
        tau_put_number(output, numbers[i]);
    tau_put_text(output, "\n");
}

/* The length of the ASCII at the start that XML takes as it is. */
static gsize plain_length(const char *text)
{
    const guchar *at = (const guchar *)text;

    while (*at >= ' ' && *at < 0x80 && *at != '<' && *at != '>' && *at != '&')
        at++;
    return (gsize)(at - (const guchar *)text);
}

/* The result is ASCII, since ParaProf drops all other bytes of a tauprofile.xml. */
static void put_escaped(struct output *output, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gsize plain = plain_length(at);

        output_write(output, at, plain);
        at += plain;
        if (!*at)
            break;

        gunichar character = g_utf8_get_char(at);

        if (character == '<' || character == '>' || character == '&')
            tau_put_text(output, character == '<' ? "&lt;" : character == '>' ? "&gt;" : "&amp;");
        else if ((character < ' ' && !strchr("\n\r\t", (int)character)) || character == 0xfffe ||
                 character == 0xffff)
            tau_put_text(output, "?");
        else
            output_printf(output, "&#x%x;", character);
    }
}

void tau_put_element(struct output *output, const char *element, const char *text)
{
    output->at = put_text(put_text(put_text(output_room(output, 64), "<"), element), ">");
    put_escaped(output, text);
    output->at = put_text(put_text(put_text(output_room(output, 64), "</"), element), ">");
}

static void put_attribute(struct output *output, const char *key, const char *value)
{
    tau_put_text(output, "<attribute>");
    tau_put_element(output, "name", key);
    tau_put_element(output, "value", value);
    tau_put_text(output, "</attribute>");
}

void tau_put_metadata(struct output *output, const struct tau_sheet *sheet, const char *metric)
{
    tau_put_text(output, "<metadata>");
    if (metric)
        put_attribute(output, TAU_METRIC_KEY, metric);
    for (guint i = 0; i < sheet->metadata->len; i++)
        put_attribute(output, g_array_index(sheet->metadata, struct attribute, i).key,
                      g_array_index(sheet->metadata, struct attribute, i).value);
    tau_put_text(output, "</metadata>\n");
}
