#include "tools/read/tau/profile_set.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/read/tau/origin.h"
#include "tools/read/tau/profile_text.h"
#include "tools/read/tau/profile_xml.h"
#include "tools/text_hash.h"
#include "tools/texts.h"
#include "tools/tree.h"

enum { MAX_NOTES = 8, SNIFFED_BYTES = 256 };

static void clear_member(void *data)
{
    g_free(((struct tau_member *)data)->file);
}

static GArray *members_new(void)
{
    GArray *members = g_array_new(FALSE, FALSE, sizeof(struct tau_member));

    g_array_set_clear_func(members, clear_member);
    return members;
}

static struct tau_set *set_new(void)
{
    struct tau_set *set = g_new0(struct tau_set, 1);

    set->members = members_new();
    set->metrics = g_ptr_array_new_with_free_func(g_free);
    set->notes = g_ptr_array_new_with_free_func(g_free);
    set->folders = g_ptr_array_new_with_free_func(g_free);
    return set;
}

void tau_set_free(struct tau_set *set)
{
    g_array_unref(set->members);
    g_ptr_array_unref(set->metrics);
    g_ptr_array_unref(set->notes);
    g_ptr_array_unref(set->folders);
    g_clear_pointer(&set->xml, tau_xml_free);
    g_free(set->heading);
    g_free(set);
}

void tau_set_note(struct tau_set *set, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (g_ptr_array_find_with_equal_func(set->notes, text, g_str_equal, NULL))
        return;
    if (set->notes->len < MAX_NOTES)
        g_ptr_array_add(set->notes, g_steal_pointer(&text));
    else if (set->notes->len == MAX_NOTES)
        g_ptr_array_add(set->notes, g_strdup("more of TAU's files have such faults"));
}

bool tau_metric_is_elapsed(const char *metric)
{
    g_autofree char *upper = g_ascii_strup(metric, -1);

    return g_strv_contains((const char *[]){"TIME", "GET_TIME_OF_DAY", "CLOCK_GET_TIME",
                                            "P_WALL_CLOCK_TIME", "LINUX_TIMERS", "CRAY_TIMERS",
                                            "BGL_TIMERS", "BGP_TIMERS", "BGQ_TIMERS",
                                            "TAU_MPI_TIME", "TAUGPU_TIME", NULL},
                           upper);
}

static int likeness_to_elapsed(const char *metric)
{
    return (g_ascii_strcasecmp(metric, "TIME") == 0) + tau_metric_is_elapsed(metric) +
           tau_metric_is_time(metric);
}

bool tau_set_add_metric(struct tau_set *set, const char *name, GError **error)
{
    if (set->metrics->len == TAU_MAX_METRICS)
        return fail(error, "there are more than %d metrics", TAU_MAX_METRICS);
    g_ptr_array_add(set->metrics, g_strdup(name));
    if (likeness_to_elapsed(name) > likeness_to_elapsed(set->metrics->pdata[set->main_metric]))
        set->main_metric = set->metrics->len - 1;
    return true;
}

static int by_id(const void *a, const void *b)
{
    const struct tau_id *one = a, *other = b;

    return COMPARE(one->node, other->node)
               ?: COMPARE(one->context, other->context) ?: COMPARE(one->thread, other->thread);
}

static int by_id_with_dumps_last(const void *a, const void *b)
{
    return by_id(a, b)
               ?: ((const struct tau_member *)a)->is_dump - ((const struct tau_member *)b)->is_dump;
}

const struct tau_member *tau_set_member(const struct tau_set *set, struct tau_id id)
{
    return bsearch(&id, set->members->data, set->members->len, sizeof(struct tau_member), by_id);
}

static struct tau_member *member_at(const GArray *members, guint index)
{
    return &g_array_index(members, struct tau_member, index);
}

/* Of a thread's profile and its dump, the profile is kept. */
static bool sort_members(struct tau_set *set, GError **error)
{
    g_autoptr(GArray) all = g_steal_pointer(&set->members);

    set->members = members_new();
    g_array_sort(all, by_id_with_dumps_last);
    for (guint i = 0; i < all->len; i++) {
        struct tau_member *member = member_at(all, i);

        if (i == 0 || by_id(member - 1, member) != 0) {
            g_array_append_val(set->members, *member);
            member->file = NULL;
        } else if (member[-1].is_dump == member->is_dump) {
            return fail(error, "there are two profiles of thread %u.%u.%u", member->id.node,
                        member->id.context, member->id.thread);
        }
    }
    return true;
}

/* Returns the length of what comes before ".N.C.T", or 0 if the name does not end so. */
static gsize split_name(const char *name, struct tau_id *id)
{
    guint *numbers[] = {&id->thread, &id->context, &id->node};
    gsize length = strlen(name);

    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++) {
        gsize end = length;

        while (length > 0 && g_ascii_isdigit(name[length - 1]))
            length--;
        if (length == end || length == 0 || name[length - 1] != '.')
            return 0;

        guint64 number = g_ascii_strtoull(name + length--, NULL, 10);

        *numbers[i] = (guint)MIN(number, G_MAXUINT);
    }
    return length;
}

static bool has_prefix(const char *name, gsize length, const char *prefix)
{
    return strlen(prefix) == length && g_ascii_strncasecmp(name, prefix, length) == 0;
}

static GArray *list_members(const char *dir, const char *prefix)
{
    g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
    GArray *members = members_new();

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        struct tau_member member = {0};
        gsize length = split_name(name, &member.id);

        member.is_dump = !prefix && has_prefix(name, length, "dump");
        if (!length || !(member.is_dump || has_prefix(name, length, prefix ? prefix : "profile")))
            continue;
        member.file = g_strdup(name);
        g_array_append_val(members, member);
    }
    return members;
}

/* The metric is named by the first file that has a first line. Takes `members`. */
static bool add_folder(struct tau_set *set, const char *folder, GArray *members, GError **error)
{
    g_autoptr(GArray) own = members;
    g_autoptr(TauSheet) sheet = tau_sheet_new(1);
    struct tau_text_facts facts = {0};
    bool is_good = true;

    g_array_sort(own, by_id_with_dumps_last);
    for (guint i = 0; is_good && i < own->len && !facts.metric; i++) {
        g_autofree char *path = g_build_filename(folder, member_at(own, i)->file, NULL);

        is_good = tau_text_read(path, sheet, &facts, error);
    }
    is_good = is_good && tau_set_add_metric(set, facts.metric ? facts.metric : "TIME", error);
    g_ptr_array_add(set->folders, g_strdup(folder));
    if (is_good && set->main_metric + 1 == set->metrics->len) {
        g_array_unref(set->members);
        set->members = g_steal_pointer(&own);
        g_free(set->heading);
        set->heading = g_steal_pointer(&facts.heading);
    }
    tau_text_facts_clear(&facts);
    return is_good;
}

static bool check_numbers(const struct tau_set *set, GError **error)
{
    for (guint i = 0; i < set->members->len; i++) {
        const struct tau_member *member = member_at(set->members, i);

        if (MAX(member->id.node, MAX(member->id.context, member->id.thread)) > TAU_MAX_ID)
            return fail(error, "a number in the name %s is above %d", member->file, TAU_MAX_ID);
    }
    return true;
}

/* Frees a set that is empty or not good, and then returns NULL. */
static struct tau_set *complete(struct tau_set *set, bool is_good, GError **error)
{
    if (!is_good || set->members->len == 0 || !sort_members(set, error) ||
        !check_numbers(set, error)) {
        tau_set_free(set);
        return NULL;
    }
    if (!set->heading)
        set->heading =
            g_strconcat(TAU_HEADING "_MULTI_", set->metrics->pdata[set->main_metric], NULL);
    return set;
}

static bool has_only_dumps(const GArray *members)
{
    for (guint i = 0; i < members->len; i++)
        if (!member_at(members, i)->is_dump)
            return false;
    return true;
}

/* The MULTI__ folders that hold profiles. */
static GPtrArray *list_metric_folders(const char *dir, const char *prefix)
{
    GPtrArray *paths = tree_list(dir);

    for (guint i = paths->len; i-- > 0;) {
        const char *path = paths->pdata[i];
        g_autoptr(GArray) members = g_str_has_prefix(strrchr(path, '/') + 1, TAU_METRIC_FOLDER)
                                        ? list_members(path, prefix)
                                        : NULL;

        if (!members || members->len == 0)
            g_ptr_array_remove_index_fast(paths, i);
    }
    texts_sort(paths);
    return paths;
}

/* The three kinds of set that a directory may hold. Among equals the first is preferred. */
enum layout { LAYOUT_PLAIN, LAYOUT_FOLDERS, LAYOUT_XML, LAYOUT_COUNT };

static struct tau_set *set_of_folders(char *const *folders, guint count, const char *prefix,
                                      GError **error)
{
    struct tau_set *set = set_new();
    bool is_good = true;

    for (guint i = 0; is_good && i < count; i++)
        is_good = add_folder(set, folders[i], list_members(folders[i], prefix), error);
    return complete(set, is_good, error);
}

static struct tau_set *set_of_xml(const char *path, GError **error)
{
    struct tau_set *set = set_new();

    return complete(set, tau_xml_open(set, path, error), error);
}

/* When the first thread of rank 0 began, or 0 if that is not known. Frees `set`, which may be NULL.
 */
static gint64 start_of(struct tau_set *set)
{
    g_autoptr(TauSet) own = set;
    const struct tau_member *first = own ? tau_set_member(own, (struct tau_id){0}) : NULL;
    g_autoptr(TauSheet) sheet = first ? tau_sheet_new(own->metrics->len) : NULL;
    g_autoptr(GError) trouble = NULL;

    return first && tau_set_load(own, first, sheet, &trouble) ? tau_sheet_start(sheet) : 0;
}

static gint64 start_of_folder(const char *folder, const char *prefix)
{
    g_autoptr(GError) trouble = NULL;

    return start_of(set_of_folders((char *[]){(char *)folder}, 1, prefix, &trouble));
}

/* A run with other metrics leaves an earlier run's folders in place. Returns the latest start. */
static gint64 keep_latest(GPtrArray *folders, const char *prefix)
{
    gint64 *starts = g_new(gint64, folders->len);
    gint64 latest = 0;

    for (guint i = 0; i < folders->len; i++) {
        starts[i] = start_of_folder(folders->pdata[i], prefix);
        latest = MAX(latest, starts[i]);
    }
    for (guint i = folders->len; i-- > 0;)
        if (starts[i] && starts[i] < latest)
            g_ptr_array_remove_index(folders, i);
    g_free(starts);
    return latest;
}

struct tau_set *tau_set_find(const char *dir, const char *prefix, GError **error)
{
    static const char *const names[] = {"the files profile.N.C.T",
                                        "its " TAU_METRIC_FOLDER " folders", TAU_XML_NAME};
    g_autoptr(GArray) plain = list_members(dir, prefix);
    g_autoptr(GPtrArray) folders = list_metric_folders(dir, prefix);
    g_autofree char *xml = g_build_filename(dir, TAU_XML_NAME, NULL);
    g_autoptr(GError) trouble = NULL;
    bool has_plain = !has_only_dumps(plain);
    bool has_xml =
        (!prefix || strcmp(prefix, "profile") == 0) && g_file_test(xml, G_FILE_TEST_IS_REGULAR);
    guint folder_count = folders->len;
    bool has_several = has_plain + (folder_count > 0) + has_xml > 1;
    const gint64 starts[LAYOUT_COUNT] = {
        !has_plain    ? -1
        : has_several ? start_of_folder(dir, prefix)
                      : 0,
        !folder_count ? -1 : keep_latest(folders, prefix),
        !has_xml      ? -1
        : has_several ? start_of(set_of_xml(xml, &trouble))
                      : 0,
    };
    enum layout latest = LAYOUT_PLAIN;

    for (enum layout layout = LAYOUT_PLAIN; layout < LAYOUT_COUNT; layout++)
        if (starts[layout] > starts[latest])
            latest = layout;
    if (latest == LAYOUT_PLAIN && plain->len == 0)
        return NULL;

    struct tau_set *set = latest == LAYOUT_XML ? set_of_xml(xml, error)
                          : latest == LAYOUT_FOLDERS
                              ? set_of_folders((char **)folders->pdata, folders->len, prefix, error)
                              : set_of_folders((char *[]){(char *)dir}, 1, prefix, error);

    if (set && (has_several || folders->len < folder_count))
        tau_set_note(set, "%s holds several sets of profiles; the latest is read, from %s", dir,
                     names[latest]);
    if (set && !set->xml)
        origin_sift_profiles(set);
    return set;
}

static bool begins_with(const char *path, const char *mark)
{
    char start[SNIFFED_BYTES];
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    gsize length = file ? fread(start, 1, sizeof start, file) : 0;

    if (file)
        fclose(file);
    return memmem(start, length, mark, strlen(mark));
}

struct tau_set *tau_set_of_files(const char *const *paths, GError **error)
{
    if (!paths[1] && begins_with(paths[0], "<profile_xml"))
        return set_of_xml(paths[0], error);

    struct tau_set *set = set_new();
    g_autoptr(GArray) members = members_new();

    for (; *paths; paths++) {
        g_autofree char *name = g_path_get_basename(*paths);
        struct tau_member member = {0};
        gsize length = split_name(name, &member.id);

        if (!begins_with(*paths, TAU_HEADING))
            continue;
        if (!length)
            member.id = (struct tau_id){0};
        member.is_dump = has_prefix(name, length, "dump");
        member.file = g_strdup(*paths);
        g_array_append_val(members, member);
    }
    set =
        complete(set, members->len && add_folder(set, "", g_steal_pointer(&members), error), error);
    if (set)
        origin_sift_profiles(set);
    return set;
}

static bool read_text(struct tau_set *set, const struct tau_member *member, guint metric,
                      struct tau_sheet *sheet, GError **error)
{
    g_autofree char *path = g_build_filename(set->folders->pdata[metric], member->file, NULL);
    struct tau_text_facts facts = {0};

    if (metric != set->main_metric && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        tau_set_note(set, "%s is missing; that metric is taken as 0 there", path);
        return true;
    }

    bool is_good = tau_text_read(path, sheet, &facts, error);

    if (sheet->is_cut)
        tau_set_note(set, "%s ends early; only its whole lines are used", path);
    else if (facts.metadata_trouble)
        tau_set_note(set, "%s: some metadata is left out: %s", path, facts.metadata_trouble);
    tau_text_facts_clear(&facts);
    return is_good;
}

/* TAU lists the timers in the same order for every metric, but other writers need not. */
static void take_metric(struct tau_sheet *sheet, const struct tau_sheet *other, guint metric)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(text_hash, g_str_equal);

    for (guint i = 0; i < other->timers->len; i++) {
        const char *name = tau_sheet_timer(other, i)->name;
        guint index = i;

        if (i >= sheet->timers->len || strcmp(tau_sheet_timer(sheet, i)->name, name) != 0) {
            for (guint k = g_hash_table_size(by_name) ? 0 : sheet->timers->len; k > 0; k--)
                g_hash_table_insert(by_name, (char *)tau_sheet_timer(sheet, k - 1)->name,
                                    GUINT_TO_POINTER(k));
            index = GPOINTER_TO_UINT(g_hash_table_lookup(by_name, name)) - 1;
        }
        if (index < sheet->timers->len)
            *tau_sheet_amount(sheet, index, metric) = *tau_sheet_amount(other, i, 0);
    }
}

bool tau_set_load(struct tau_set *set, const struct tau_member *member, struct tau_sheet *sheet,
                  GError **error)
{
    tau_sheet_reset(sheet, member->id);
    if (set->xml)
        return tau_xml_read(set->xml, member, sheet, error);
    if (!read_text(set, member, set->main_metric, sheet, error))
        return false;
    for (guint i = 0; set->main_metric && i < sheet->timers->len; i++) {
        *tau_sheet_amount(sheet, i, set->main_metric) = *tau_sheet_amount(sheet, i, 0);
        *tau_sheet_amount(sheet, i, 0) = (struct tau_amount){0};
    }
    for (guint metric = 0; metric < set->metrics->len; metric++) {
        if (metric == set->main_metric)
            continue;

        g_autoptr(TauSheet) other = tau_sheet_new(1);

        other->skips_metadata = true;
        if (!read_text(set, member, metric, other, error))
            return false;
        take_metric(sheet, other, metric);
    }
    return true;
}
