#include "tools/read/rows.h"

#include "tools/read/source.h"

static void add_row(GArray *rows, struct row row)
{
    gint64 *outside = &g_array_index(rows, struct row, 0).exclusive;

    *outside = MAX(*outside - row.inclusive, 0);
    g_array_append_val(rows, row);
}

void rows_read(const struct run *run, const struct thread *thread, GArray *rows)
{
    const struct process *process = thread->process;
    gint64 life = thread->end - thread->start;
    struct row application = {REGION_APPLICATION, .calls = 1, .inclusive = life, .exclusive = life};
    g_autoptr(GByteArray) payload = g_byte_array_new();
    struct taut_block block;

    g_array_set_size(rows, 0);
    g_array_append_val(rows, application);
    if (!thread->source->has_profile ||
        !source_load(run, thread->source->profile_at, &block, payload))
        return;

    const struct taut_entry *entries = (void *)(payload->data + sizeof(struct taut_profile_block));

    for (guint i = 0; (const guint8 *)&entries[i + 1] <= payload->data + payload->len; i++) {
        const struct taut_counters *counters = &entries[i].counters;
        gint64 time =
            CLAMP(clock_length(&process->source->clock, (gint64)counters->ticks), 0, life);

        if (counters->calls)
            add_row(rows, (struct row){
                              .region = source_region(run, process, entries[i].region),
                              .site = source_site(run, process, entries[i].site),
                              .communicator =
                                  source_communicator(run, process, entries[i].communicator)->index,
                              .peer = entries[i].peer,
                              .kind = entries[i].kind & ~TAUT_KIND_PART,
                              .size_class = MIN(entries[i].size_class, 64),
                              .operations = counters->calls,
                              .calls = entries[i].kind & TAUT_KIND_PART ? 0 : counters->calls,
                              .inclusive = time,
                              .exclusive = time,
                              .sent = counters->sent,
                              .received = counters->received,
                          });
    }
    if (thread->has_open_call) {
        gint64 time = thread->end - thread->open_call.start;

        add_row(rows, (struct row){thread->open_call.region, thread->open_call.site,
                                   thread->open_call.communicator->index, TAUT_NO_PEER,
                                   .size_class = MIN(thread->source->open_entry.size_class, 64),
                                   .inclusive = time, .exclusive = time});
    }
}
