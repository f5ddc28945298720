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

static int by_region_and_site(gconstpointer a, gconstpointer b)
{
    const struct row *one = a, *other = b;

    return one->region != other->region ? (int)(one->region - other->region)
                                        : (int)(one->site - other->site);
}

struct line {
    guint64 calls, sent, received;
    double inclusive, exclusive;
};

static void put_line(const struct run *run, const struct thread *thread, const struct row *row,
                     struct line line, bool by_site, FILE *out)
{
    fprintf(out, "%u,%u,%u", thread->process->rank, thread->process->number, thread->number);
    put_text(run_region(run, row->region)->name, out);
    fprintf(out, ",%" G_GUINT64_FORMAT ",%.9f,%.9f,%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT,
            line.calls, line.inclusive / 1e9, line.exclusive / 1e9, line.sent, line.received);
    if (by_site) {
        const struct site_name *site = sites_name(run->sites, row->site);

        put_text(site->function, out);
        put_text(site->file, out);
        fprintf(out, ",%d", site->line);
    }
    putc('\n', out);
}

void report_csv(const struct run *run, bool by_site, FILE *out)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct row));

    fprintf(
        out,
        "rank,process,thread,region,calls,inclusive_s,exclusive_s,sent_bytes,received_bytes%s\n",
        by_site ? ",function,file,line" : "");
    for (guint i = 0; i < run->threads->len; i++) {
        struct line line = {0};

        rows_read(run, run->threads->pdata[i], rows);
        g_array_sort(rows, by_region_and_site);
        for (guint k = 0; k < rows->len; k++) {
            const struct row *row = &g_array_index(rows, struct row, k);

            line.calls += row->calls;
            line.sent += row->sent;
            line.received += row->received;
            line.inclusive += (double)row->inclusive;
            line.exclusive += (double)row->exclusive;
            if (k + 1 < rows->len && row[1].region == row->region &&
                (!by_site || row[1].site == row->site))
                continue;
            put_line(run, run->threads->pdata[i], row, line, by_site, out);
            line = (struct line){0};
        }
    }
}
