#include "tools/export/otf2/number_set.h"

#include <string.h>

enum { PAGE_BITS = 2048, STORED_PAGE = sizeof(gpointer) + PAGE_BITS / 8 };

struct number_set {
    GHashTable *pages;
    guint64 latest; /* the page last asked for */
    guint8 *bits;   /* its own, or NULL */
};

struct number_set *number_set_new(void)
{
    struct number_set *set = g_new0(struct number_set, 1);

    set->pages = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return set;
}

void number_set_free(struct number_set *set)
{
    g_hash_table_unref(set->pages);
    g_free(set);
}

static inline guint8 *turn_to(struct number_set *set, guint64 number)
{
    if (G_UNLIKELY(set->latest != number / PAGE_BITS)) {
        set->latest = number / PAGE_BITS;
        set->bits = g_hash_table_lookup(set->pages, GSIZE_TO_POINTER(set->latest));
    }
    return set->bits;
}

static inline guint8 *make_page(struct number_set *set, guint64 number)
{
    if (!turn_to(set, number)) {
        set->bits = g_malloc0(PAGE_BITS / 8);
        g_hash_table_insert(set->pages, GSIZE_TO_POINTER(set->latest), set->bits);
    }
    return set->bits;
}

void number_set_add(struct number_set *set, guint64 number)
{
    make_page(set, number)[number % PAGE_BITS / 8] |= 1 << number % 8;
}

bool number_set_is_empty(const struct number_set *set)
{
    return g_hash_table_size(set->pages) == 0;
}

bool number_set_has(struct number_set *set, guint64 number)
{
    return turn_to(set, number) && set->bits[number % PAGE_BITS / 8] & 1 << number % 8;
}

GByteArray *number_set_to_bytes(const struct number_set *set)
{
    GByteArray *bytes = g_byte_array_new();
    GHashTableIter pages;
    gpointer page, bits;

    g_hash_table_iter_init(&pages, set->pages);
    while (g_hash_table_iter_next(&pages, &page, &bits))
        g_byte_array_append(g_byte_array_append(bytes, (const guint8 *)&page, sizeof page), bits,
                            PAGE_BITS / 8);
    return bytes;
}

void number_set_add_bytes(struct number_set *set, const guint8 *bytes, gsize size)
{
    for (gsize at = 0; at + STORED_PAGE <= size; at += STORED_PAGE) {
        gsize page;

        memcpy(&page, bytes + at, sizeof page);

        guint8 *bits = make_page(set, (guint64)page * PAGE_BITS);

        for (gsize i = 0; i < PAGE_BITS / 8; i++)
            bits[i] |= bytes[at + sizeof page + i];
    }
}
