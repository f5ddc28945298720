#include "tools/export/slog2/legend.h"

#include "tools/units.h"

#define OPAQUE 0xff000000u
#define WHITE 0xffffffu

enum { PREVIEW_WIDTH = 5 };

struct category {
    gint32 index;
    const char *name;
    enum shape shape;
    guint32 colour; /* with its alpha */
};

static const struct {
    guint8 width;
    const char *types, *labels[2];
    const char *preview_name;
    guint32 preview_colour;
} shapes[SHAPE_COUNT] = {
    [SHAPE_EVENT] = {1, "E", {"value="}, "Preview_Event", 0xbfffffff},
    [SHAPE_STATE] = {1, "s", {""}, "Preview_State", 0xbfffffff},
    [SHAPE_ARROW] = {3, "ll", {"tag=", ", bytes="}, "Preview_Arrow", 0xffffff00},
};

/* False if its name had to be cut. */
static bool write_category(struct output *output, const struct category *category,
                           const struct weight *weight, gint64 length)
{
    bool is_preview = category->index < 0;
    const char *types = is_preview ? "" : shapes[category->shape].types;

    write_32(output, (guint32)category->index);

    bool is_whole = write_string(output, category->name);

    write_32(output, category->shape);
    write_32(output, category->colour);
    output_write(output,
                 (guint8[]){true, is_preview ? PREVIEW_WIDTH : shapes[category->shape].width}, 2);
    write_16(output, (guint16)strlen(types));
    for (gsize i = 0; types[i]; i++)
        write_string(output, shapes[category->shape].labels[i]);
    write_string(output, types);
    write_16(output, 0); /* methods */
    output->at = put_weight(output_room(output, WEIGHT_BYTES), weight, length);
    return is_whole;
}

/* `name` is set to the category's; free it. */
static struct category describe(const struct run *run, guint32 index, char **name)
{
    struct category category = {(gint32)index, NULL, SHAPE_ARROW, OPAQUE | WHITE};

    if (index >= category_of_label(run, 0)) {
        guint label = index - category_of_label(run, 0);

        *name = export_label_name(run, label);
        category.shape = SHAPE_STATE;
        category.colour = OPAQUE | export_colour(export_label_region(run, label));
    } else if (index >= category_of_counter(0)) {
        const struct counter *counter = run_counter(run, index - category_of_counter(0));

        *name = export_counter_name(counter);
        category.shape = SHAPE_EVENT;
        category.colour =
            OPAQUE | export_colour(&(struct region){.name = counter->name, .group = ""});
    } else {
        *name = g_strdup("message");
    }
    category.name = *name = export_not_as_page(*name);
    return category;
}

struct extent legend_write(struct export *export, struct output *output,
                           const struct weight *weights, gint64 length)
{
    guint64 offset = output_offset(output);
    guint32 count = category_count(export->run), used = 0, cut = 0;

    for (guint32 i = 0; i < count; i++)
        used += weights[i].count > 0;
    write_32(output, SHAPE_COUNT + used);
    for (enum shape shape = 0; shape < SHAPE_COUNT; shape++) {
        struct category preview = {preview_category(shape), shapes[shape].preview_name, shape,
                                   shapes[shape].preview_colour};

        write_category(output, &preview, &(struct weight){0}, length);
    }
    for (guint32 i = 0; i < count; i++) {
        if (!weights[i].count)
            continue;

        g_autofree char *name = NULL;
        struct category category = describe(export->run, i, &name);

        cut += !write_category(output, &category, &weights[i], length);
    }
    if (cut)
        export_remark(export, "names cut to %s bytes: %s", units_count(MOST_STRING_BYTES).text,
                      units_count(cut).text);
    return extent_since(output, offset);
}
