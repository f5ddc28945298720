#include "runtime/core/names.h"

#include <stdio.h>
#include <string.h>

#include "runtime/core/guest.h"
#include "runtime/core/hidden_thread.h"
#include "runtime/core/process.h"
#include "runtime/record/mapping.h"

enum {
    MAX_NAMES = UINT16_MAX - TAUT_REGION_MORE,
    CELLS = 1 << 17,
    MAX_TEXT = 4096,
    ARENA_BYTES = 64 * 1024,
};

struct name {
    uint64_t hash; /* 64 bits of it stand for the name */
    uint32_t size;
    char bytes[]; /* as in a block of regions */
};

struct table {
    _Atomic uint16_t cells[CELLS]; /* how far a name's number is above TAUT_REGION_MORE */
    const struct name *names[MAX_NAMES + 1];
};

static struct {
    pthread_mutex_t lock;
    struct table *_Atomic table;
    uint32_t count;
    char *arena;
    size_t arena_left;
} all = {.lock = TAUT_LOCK_INITIALIZER};

static _Atomic uint16_t *cell_of(struct table *table, uint64_t hash)
{
    for (uint64_t at = hash;; at++) {
        _Atomic uint16_t *cell = &table->cells[at % CELLS];
        uint16_t found = atomic_load_explicit(cell, memory_order_acquire);

        if (!found || table->names[found]->hash == hash)
            return cell;
    }
}

static char *put_clean(char *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        out[i] = (char)(text[i] == '\t' || !text[i] ? ' ' : text[i]);
    return out + length;
}

static struct name *compose(const char *group, const char *text, size_t length, const char *detail,
                            int line)
{
    size_t detail_length = detail ? strnlen(detail, MAX_TEXT) : 0;
    size_t room = (sizeof(struct name) + strlen(group) + length + detail_length + 24) & ~(size_t)7;

    if (all.arena_left < room) {
        all.arena = taut_map_memory(ARENA_BYTES);
        all.arena_left = all.arena ? ARENA_BYTES : 0;
    }
    if (!all.arena)
        return NULL;

    struct name *name = (struct name *)all.arena;
    char *out = put_clean(stpcpy(name->bytes, group) + 1, text, length);

    if (detail) {
        *out++ = '\t';
        out = put_clean(out, detail, detail_length);
        out += sprintf(out, "\t%d", line);
    }
    name->size = (uint32_t)(out + 1 - name->bytes);
    all.arena += room;
    all.arena_left -= room;
    return name;
}

static void store(uint32_t index)
{
    const struct name *name = all.table->names[index];

    taut_process_name_regions(TAUT_REGION_MORE + index, name->bytes, name->size);
}

static uint32_t add(uint64_t hash, const char *group, const char *text, size_t length,
                    const char *detail, int line)
{
    if (!all.table)
        all.table = taut_map_memory(sizeof *all.table);
    if (!all.table)
        return 0;

    _Atomic uint16_t *cell = cell_of(all.table, hash);
    struct name *name =
        *cell || all.count == MAX_NAMES
            ? NULL
            : compose(group, text, length < MAX_TEXT ? length : MAX_TEXT, detail, line);

    if (!name)
        return *cell;
    name->hash = hash;
    all.table->names[++all.count] = name;
    if (taut_process_has_begun())
        store(all.count);
    atomic_store_explicit(cell, (uint16_t)all.count, memory_order_release);
    return all.count;
}

static uint32_t add_alone(uint64_t hash, const char *group, const char *text, size_t length,
                          const char *detail, int line)
{
    TAUT_AS_GUEST;

    pthread_mutex_lock(&all.lock);

    uint32_t index = add(hash, group, text, length, detail, line);

    pthread_mutex_unlock(&all.lock);
    return index;
}

uint32_t taut_name_at(const char *group, const char *text, size_t length, const char *detail,
                      int line)
{
    uint64_t hash = taut_hash(text, length, taut_hash(group, strlen(group), (uint64_t)line));

    if (detail)
        hash = taut_hash(detail, strlen(detail), hash);

    struct table *table = all.table;
    uint32_t index = table ? atomic_load_explicit(cell_of(table, hash), memory_order_acquire) : 0;

    /* The cell may have been free, and have just gone to another name. */
    if (index && table->names[index]->hash == hash)
        return TAUT_REGION_MORE + index;
    /* The lock may have been copied while Taut's thread held it. */
    if (taut_process_is_copy())
        return TAUT_REGION_MORE;
    index = TAUT_ON_OWN_STACK(add_alone, hash, group, text, length, detail, line);
    if (!index && taut_process_has_begun())
        taut_process_note("a process has too many names: the later ones are all \"%s\"",
                          taut_name_text(TAUT_REGION_MORE));
    return TAUT_REGION_MORE + index;
}

uint32_t taut_name(const char *group, const char *text)
{
    return taut_name_at(group, text, strlen(text), NULL, 0);
}

const char *taut_name_text(uint32_t number)
{
    if (number <= TAUT_REGION_MORE)
        return TAUT_NAME_MORE;

    const char *group = all.table->names[number - TAUT_REGION_MORE]->bytes;

    return group + strlen(group) + 1;
}

void taut_names_store_all(void)
{
    pthread_mutex_lock(&all.lock);
    for (uint32_t index = 1; index <= all.count; index++)
        store(index);
    pthread_mutex_unlock(&all.lock);
}

void taut_names_unlock(void)
{
    all.lock = (pthread_mutex_t)TAUT_LOCK_INITIALIZER;
}
