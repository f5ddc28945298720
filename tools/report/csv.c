/* Every thread's profile, for spreadsheets and scripts. */
#include <string.h>

#include "tools/read/rows.h"
#include "tools/read/sites.h"
#include "tools/report/summary.h"

/* A spreadsheet would run a field that starts like a formula; an apostrophe makes it text. */
static void put_text(const char *text, FILE *out)
{
    bool is_formula = *text && strchr("=+-@", *text), is_quoted = strpbrk(text, ",;\"");

    fprintf(out, ",%s%s", is_quoted ? "\"" : "", is_formula ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            putc('"', out);
        putc(*text, out);
    }
    if (is_quoted)
        putc('"', out);
}

static int by_region_and_key(gconstpointer a, gconstpointer b, gpointer data)
{
    const struct row *one = a, *other = b;
    enum split split = GPOINTER_TO_INT(data);

    return one->region != other->region ? (int)(one->region - other->region)
                                        : (int)(split_key(split, one) - split_key(split, other));
}

struct line {
    guint64 calls, sent, received;
    double inclusive, exclusive;
};

static void put_line(const struct run *run, const struct thread *thread, const struct row *row,
                     struct line line, enum split split, FILE *out)
{
    fprintf(out, "%u,%u,%u", thread->process->rank, thread->process->number, thread->number);
    put_text(run_region(run, row->region)->name, out);
    fprintf(out, ",%" G_GUINT64_FORMAT ",%.9f,%.9f,%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT,
            line.calls, line.inclusive / 1e9, line.exclusive / 1e9, line.sent, line.received);
    if (split == BY_SITE) {
        const struct site_name *site = sites_name(run->sites, row->site);

        put_text(site->function, out);
        put_text(site->file, out);
        fprintf(out, ",%d", site->line);
    } else if (split == BY_COMMUNICATOR) {
        put_text(((const struct communicator *)run->communicators->pdata[row->communicator])->name,
                 out);
    } else if (split == BY_SIZE) {
        fprintf(out, ",%" G_GUINT64_FORMAT, row_least_bytes(row->size_class));
    }
    putc('\n', out);
}

void report_csv(const struct run *run, enum split split, FILE *out)
{
    static const char *const key_columns[SPLIT_COUNT] = {"", ",function,file,line", ",communicator",
                                                         ",min_bytes"};
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct row));

    fprintf(
        out,
        "rank,process,thread,region,calls,inclusive_s,exclusive_s,sent_bytes,received_bytes%s\n",
        key_columns[split]);
    for (guint i = 0; i < run->threads->len; i++) {
        struct line line = {0};

        rows_read(run, run->threads->pdata[i], rows);
        g_array_sort_with_data(rows, by_region_and_key, GINT_TO_POINTER(split));
        for (guint k = 0; k < rows->len; k++) {
            const struct row *row = &g_array_index(rows, struct row, k);

            line.calls += row->calls;
            line.sent += row->sent;
            line.received += row->received;
            line.inclusive += (double)row->inclusive;
            line.exclusive += (double)row->exclusive;
            if (k + 1 < rows->len && by_region_and_key(row, row + 1, GINT_TO_POINTER(split)) == 0)
                continue;
            put_line(run, run->threads->pdata[i], row, line, split, out);
            line = (struct line){0};
        }
    }
}

static int by_peer(gconstpointer a, gconstpointer b)
{
    return ((const struct row *)a)->peer - ((const struct row *)b)->peer;
}

static void put_receivers(guint rank, GArray *sends, FILE *out)
{
    guint64 messages = 0, bytes = 0;

    g_array_sort(sends, by_peer);
    for (guint i = 0; i < sends->len; i++) {
        const struct row *row = &g_array_index(sends, struct row, i);

        messages += row->operations;
        bytes += row->sent;
        if (i + 1 < sends->len && row[1].peer == row->peer)
            continue;
        fprintf(out, "%u,%d,%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT "\n", rank, row->peer,
                messages, bytes);
        messages = bytes = 0;
    }
    g_array_set_size(sends, 0);
}

void report_matrix(const struct run *run, FILE *out)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    g_autoptr(GArray) sends = g_array_new(FALSE, FALSE, sizeof(struct row));
    struct thread *const *threads = (struct thread *const *)run->threads->pdata;

    fputs("sender,receiver,messages,bytes\n", out);
    for (guint i = 0; i < run->threads->len; i++) {
        rows_read(run, threads[i], rows);
        for (guint k = 0; k < rows->len; k++) {
            const struct row *row = &g_array_index(rows, struct row, k);

            if (kind_is_send(row->kind) && row->peer >= 0)
                g_array_append_val(sends, *row);
        }
        if (i + 1 == run->threads->len ||
            threads[i + 1]->process->rank != threads[i]->process->rank)
            put_receivers(threads[i]->process->rank, sends, out);
    }
}
