#include "tools/tree.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

enum { OPEN_DIRECTORIES = 16 };

GPtrArray *tree_list(const char *dir)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);

    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_ptr_array_add(paths, g_build_filename(dir, name, NULL));
    return paths;
}

guint tree_count(const char *dir, const char *suffix)
{
    g_autoptr(GPtrArray) paths = tree_list(dir);
    guint count = 0;

    for (guint i = 0; i < paths->len; i++)
        count += g_str_has_suffix(paths->pdata[i], suffix);
    return count;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *position)
{
    remove(path);
    return 0;
}

void tree_remove(const char *path)
{
    nftw(path, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

char *tree_absolute(const char *path)
{
    g_autofree char *here = g_get_current_dir();

    return g_build_filename(g_path_is_absolute(path) ? "/" : here, path, NULL);
}

bool tree_is_same(const char *one, const char *other)
{
    struct stat first, second;

    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
