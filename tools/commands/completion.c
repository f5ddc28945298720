#include "tools/commands/completion.h"

#include <stdio.h>
#include <string.h>

#include "tools/experiment/catalogue.h"
#include "tools/experiment/keys.h"
#include "tools/export/export.h"
#include "tools/installation.h"

#define SLURM_OPTION "--tau="

struct offer {
    const char *word; /* that is being typed */
    const char *shells_part;
    GString *lines;
};

/* `stem` points into the word, at the part that `name` would replace. */
static void offer_name(struct offer *offer, const char *stem, const char *name, const char *end)
{
    if (g_str_has_prefix(name, stem) && !strchr(name, '\n'))
        g_string_append_printf(offer->lines, "%.*s%s%s\n", (int)(stem - offer->word), offer->word,
                               name, end);
}

static void offer_names(struct offer *offer, const char *stem, const char *const *names,
                        const char *end)
{
    for (; *names; names++)
        offer_name(offer, stem, *names, end);
}

static const char *after_last(const char *text, char separator)
{
    const char *found = strrchr(text, separator);

    return found ? found + 1 : text;
}

static void offer_templates(struct offer *offer, const char *stem)
{
    g_autofree char *prefix = installation_path("");
    g_autoptr(GPtrArray) catalogue = catalogue_scan(prefix);

    for (guint i = 0; i < catalogue->len; i++) {
        const struct catalogue_entry *entry = catalogue->pdata[i];

        if (!entry->hidden)
            offer_name(offer, stem, entry->name, "");
    }
}

static void offer_setting(struct offer *offer, const char *name, const char *value)
{
    const struct key *key = keys_choose(name, KEY_IN_SPEC, NULL);
    const struct value_type *type = key ? key->type : NULL;

    if (type == &value_formats)
        offer_names(offer, after_last(value, '+'), export_names(), "");
    if (type == &value_boolean || type == &value_choice)
        offer_names(offer, value, (const char *[]){"true", "false", NULL}, "");
    if (type == &value_choice || type == &value_time_or_auto)
        offer_name(offer, value, "auto", "");
    if (type == &value_path || type == &value_directory)
        offer->shells_part = type == &value_path ? "files" : "directories";
}

static void offer_spec(struct offer *offer, const char *spec)
{
    const char *item = after_last(spec, ','), *equals = strchr(item, '=');

    if (equals) {
        g_autofree char *name = g_strndup(item, (gsize)(equals - item));

        offer_setting(offer, name, equals + 1);
        return;
    }
    if (item == spec)
        offer_templates(offer, item);
    if (offer->lines->len)
        return;
    for (const struct key *key = NULL; (key = keys_next(key, KEY_IN_SPEC));)
        offer_name(offer, item, key->name, key->type == &value_map ? "." : "=");
    if (item == spec && !offer->lines->len)
        offer->shells_part = "files";
}

/* `kind` is how --help shows the value or the arguments. */
static void offer_value(struct offer *offer, const char *kind, const char *value)
{
    if (strstr(kind, "SPEC"))
        offer_spec(offer, value);
    else if (strstr(kind, "FORMAT"))
        offer_names(offer, after_last(value, '+'), export_names(), "");
    else if (strstr(kind, "FILE"))
        offer->shells_part = "files";
    else if (strstr(kind, "DIR") || strstr(kind, "FOLDER") || g_str_equal(kind, "A B"))
        offer->shells_part = "directories";
}

static void offer_options(struct offer *offer, const struct command *command)
{
    for (const GOptionEntry *option = command->options; option && option->long_name; option++) {
        g_autofree char *name = g_strconcat("--", option->long_name, NULL);

        if (!(option->flags & G_OPTION_FLAG_HIDDEN))
            offer_name(offer, offer->word, name, " ");
    }
    offer_name(offer, offer->word, "--help", " ");
}

/* How --help shows the value of the option that `word` begins with; NULL if it takes none. */
static const char *value_kind(const struct command *command, const char *word)
{
    g_autofree char *name = g_strndup(word, strcspn(word, "="));

    for (const GOptionEntry *option = command->options; option && option->long_name; option++)
        if (g_str_has_prefix(name, "--")
                ? g_str_equal(name + 2, option->long_name)
                : g_str_equal(name, ((char[]){'-', option->short_name, 0})))
            return option->arg_description;
    return NULL;
}

static void offer_argument(struct offer *offer, const struct command *command, int earlier)
{
    bool has_only_words = command->describe_words != NULL;

    if (command->takes_command)
        offer->shells_part = earlier || strchr(offer->word, '/') ? "files" : "programs";
    else if (command->words && (!earlier || has_only_words))
        offer_names(offer, offer->word, command->words(), " ");
    else if (earlier < command->max_arguments)
        offer_value(offer, command->arguments, offer->word);
}

static void offer_for_command(struct offer *offer, const struct command *command, char **words)
{
    const char *awaited = NULL, *equals = strchr(offer->word, '=');
    bool takes_options = true;
    int arguments = 0;

    for (; words[1]; words++) {
        if (awaited) {
            awaited = NULL;
        } else if (takes_options && **words == '-') {
            takes_options = !g_str_equal(*words, "--");
            awaited = strchr(*words, '=') ? NULL : value_kind(command, *words);
        } else {
            arguments++;
            takes_options &= !command->takes_command;
        }
    }
    if (awaited)
        offer_value(offer, awaited, offer->word);
    else if (!takes_options || *offer->word != '-')
        offer_argument(offer, command, arguments);
    else if (equals)
        offer_value(offer, value_kind(command, offer->word) ?: "", equals + 1);
    else
        offer_options(offer, command);
}

static void offer_for_line(struct offer *offer, const struct command *const *commands, gsize count,
                           char **words)
{
    bool names_command = !words[1] || (g_str_equal(words[0], "help") && !words[2]);

    for (gsize i = 0; i < count; i++)
        if (names_command && !commands[i]->internal)
            offer_name(offer, offer->word, commands[i]->name, " ");
        else if (!names_command && g_str_equal(words[0], commands[i]->name))
            offer_for_command(offer, commands[i], words + 1);
    if (!words[1] && *offer->word == '-')
        offer_names(offer, offer->word, (const char *[]){"--help", "--version", NULL}, " ");
    else if (!words[1])
        offer_name(offer, offer->word, "help", " ");
}

void completion_print(const struct command *const *commands, gsize count, char **words)
{
    if (!*words)
        return;

    g_autoptr(GString) lines = g_string_new(NULL);
    struct offer offer = {words[g_strv_length(words) - 1], "nothing", lines};

    if (g_str_has_prefix(offer.word, SLURM_OPTION)) {
        offer_name(&offer, offer.word + strlen(SLURM_OPTION), "off", " ");
        offer_spec(&offer, offer.word + strlen(SLURM_OPTION));
    } else {
        offer_for_line(&offer, commands, count, words);
    }
    printf("%s\n%s", offer.shells_part, lines->str);
}
