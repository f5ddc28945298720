#include "tools/export/slog2/line_maps.h"

/* Jumpshot hangs on a map that opens with more rows than half the screen has pixels. */
enum { MOST_ROWS = 256, MOST_BLOCKS = 32 };

enum column { BLOCK, RANK, PROCESS, THREAD, RANK_AND_LINE, LINE_ID, COLUMN_COUNT };

/* Jumpshot labels a line with numbers alone. */
struct row {
    guint32 labels[COLUMN_COUNT];
};

struct table {
    const char *headings[COLUMN_COUNT];
    struct row *rows;
    guint count;
};

/* `columns` has a bit for each that is shown. */
static void write_map(struct output *output, const struct table *table, const char *title,
                      guint columns)
{
    write_string(output, title);
    write_32(output, (guint32)__builtin_popcount(columns));
    for (int column = 0; column < COLUMN_COUNT; column++)
        if (columns >> column & 1)
            write_string(output, table->headings[column]);
    write_32(output, table->count);
    for (guint i = 0; i < table->count; i++) {
        write_32(output, i);
        for (int column = 0; column < COLUMN_COUNT; column++)
            if (columns >> column & 1)
                write_32(output, table->rows[i].labels[column]);
    }
    write_16(output, 0); /* methods */
}

/*
 * Labels each line with its rank times a power of ten, plus its number in the rank. Returns that
 * power, or 0 if the labels would not fit.
 */
static guint64 label_flatly(struct table *table)
{
    guint64 scale = 1, number = 0;

    for (guint i = 0; i < table->count; i++) {
        guint32 *labels = table->rows[i].labels;
        bool is_first = i == 0 || labels[RANK] != table->rows[i - 1].labels[RANK];

        number = is_first ? labels[THREAD] : MAX(labels[THREAD], number + 1);
        labels[RANK_AND_LINE] = (guint32)number;
        while (scale <= number && scale <= G_MAXINT32)
            scale *= 10;
    }
    for (guint i = 0; i < table->count; i++) {
        guint32 *labels = table->rows[i].labels;

        if (scale > G_MAXINT32 || labels[RANK] * scale + labels[RANK_AND_LINE] > G_MAXINT32)
            return 0;
        labels[RANK_AND_LINE] = (guint32)(labels[RANK] * scale + labels[RANK_AND_LINE]);
    }
    return scale;
}

/* Labels each line with the first rank of its block, whose size is a power of two. */
static void label_blocks(struct table *table)
{
    struct row *rows = table->rows;

    for (guint shift = 0, blocks = G_MAXUINT; blocks > MOST_BLOCKS; shift++) {
        blocks = 0;
        for (guint i = 0; i < table->count; i++) {
            rows[i].labels[BLOCK] = rows[i].labels[RANK] >> shift << shift;
            blocks += i == 0 || rows[i].labels[BLOCK] != rows[i - 1].labels[BLOCK];
        }
    }
}

struct extent line_maps_write(const struct run *run, struct output *output)
{
    g_autofree struct row *rows = g_new(struct row, run->lines->len);
    struct table table = {
        {"From Rank", "Rank", "Process", "Thread", NULL, "LineID"}, rows, run->lines->len};
    guint64 offset = output_offset(output);
    guint nested = 1 << RANK | 1 << THREAD;

    for (guint i = 0; i < table.count; i++) {
        const struct thread *thread = run->lines->pdata[i];

        rows[i] =
            (struct row){{0, thread->process->rank, thread->process->number, thread->number, 0, i}};
        if (thread->process->number)
            nested |= 1 << PROCESS;
    }

    guint64 scale = label_flatly(&table);
    g_autofree char *heading = g_strdup_printf("Rank*%" G_GUINT64_FORMAT "+Thread", scale);

    table.headings[RANK_AND_LINE] = scale > 1 ? heading : "Rank";
    write_32(output, 2 + (scale > 0) + (table.count > MOST_ROWS));
    /* The first is the default. One of several columns opens collapsed to its first. */
    if (table.count > MOST_ROWS) {
        label_blocks(&table);
        write_map(output, &table, "Blocks of Ranks",
                  1 << BLOCK | (scale ? 1 << RANK_AND_LINE : nested));
    }
    if (scale)
        write_map(output, &table, "All Lines", 1 << RANK_AND_LINE);
    write_map(output, &table, "Thread View", nested);
    write_map(output, &table, "Identity Map", 1 << LINE_ID);
    return extent_since(output, offset);
}
