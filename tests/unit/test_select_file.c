#include <fnmatch.h>
#include <string.h>

#include "runtime/record/select_file.h"

#include "tests/unit/template_fixture.h"

static bool list_matches(bool is_file, const char *pattern, const char *name)
{
    const char *list = is_file ? "FILE_INCLUDE_LIST" : "INCLUDE_LIST";
    g_autofree char *text = g_strdup_printf("BEGIN_%s\n\"%s\"\nEND_%s", list, pattern, list);
    struct taut_selection *selection = taut_selection_parse(text, &(struct taut_select_problem){0});
    bool is_kept =
        (is_file ? taut_selection_keeps_file : taut_selection_keeps_routine)(selection, name);

    taut_selection_free(selection);
    return is_kept;
}

static void patterns_of_the_parser_match_symbols(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *pattern, *name;
        bool matches;
    } cases[] = {
        {"sort_#", "sort_items", true},
        {"sort", "sort_items", false},
        {"Sort", "sort", false},
        {"sort*", "sort_items", false},
        {"void swap(int *, int *) C", "swap", true},
        {"char *find(const char *)", "find", true},
        {"void swap(int *, int *)", "swap(int*, int*)", true},
        {"void swap(int *, int *)", "swap(long*, long*)", false},
        {"int size(void)", "size()", true},
        {"void Grid::#(#)", "Grid::refine(int)", true},
        {"void #(int)", "anything", false},
        {"Grid::refine", "Grid::refine(int) const", true},
        {"std::#", "void std::swap<std::pair<int, int> >(int&, int&)", true},
        {"std::#", "std::string describe<int>(int)", false},
        {"#operator<", "Cell::operator<(Cell const&) const", true},
        {"#operator()", "Fill::operator()(int) const", true},
        {"solve [{solve.c} {3,1}-{9,1}]", "solve", true},
        {"REFINE", "refine_", true},
        {"REFINE", "__grid_MOD_refine", true},
        {"GRID::#", "grid_mp_refine_", true},
        {"MESH::REFINE", "__grid_MOD_refine", false},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
        if (list_matches(false, cases[i].pattern, cases[i].name) != cases[i].matches)
            fail_msg("%s and %s", cases[i].pattern, cases[i].name);
    assert_true(list_matches(true, "./src/*.c", "/home/me/src/a.c"));
    assert_false(list_matches(true, "a.c", "/home/me/data.c"));
}

static void file_patterns_agree_with_fnmatch(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int round = 0; round < 5000; round++) {
        char pattern[8] = "", name[8] = "";

        for (int i = g_rand_int_range(random, 1, 7); i-- > 0;)
            pattern[i] = "ab*?"[g_rand_int_range(random, 0, 4)];
        for (int i = g_rand_int_range(random, 1, 8); i-- > 0;)
            name[i] = "ab"[g_rand_int_range(random, 0, 2)];
        assert_int_equal(list_matches(true, pattern, name), fnmatch(pattern, name, 0) == 0);
    }
}

static void a_file_may_be_saved_in_any_way(G_GNUC_UNUSED void **state)
{
    static const char *const texts[] = {
        "BEGIN_INCLUDE_LIST\na#\nEND_INCLUDE_LIST\nBEGIN_EXCLUDE_LIST\n#a\nab\nEND_EXCLUDE_LIST\n",
        "\xef\xbb\xbf\x42\x45GIN_EXCLUDE_LIST\r\nab\r\n\r\n\"b#\"\r\nEND_EXCLUDE_LIST",
        " begin_include_list \r\taa\xc2\xa0\rEnd_Include_List\r",
    };

    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
        struct taut_selection *selection =
            taut_selection_parse(texts[i], &(struct taut_select_problem){0});

        assert_non_null(selection);
        assert_true(taut_selection_keeps_routine(selection, "aa"));
        assert_false(taut_selection_keeps_routine(selection, "ab"));
        assert_false(taut_selection_keeps_routine(selection, "b"));
        taut_selection_free(selection);
    }
}

static void a_bad_file_is_refused_with_its_cause(G_GNUC_UNUSED void **state)
{
    struct taut_select_problem problem;

    assert_null(taut_selection_parse("\r\nBEGIN_EXCLUDE\r\n", &problem));
    assert_non_null(strstr(problem.text, "line 2: \"BEGIN_EXCLUDE\" is in no list"));
    assert_null(taut_selection_parse("BEGIN_EXCLUDE_LIST\nmain\n", &problem));
    assert_string_equal(problem.text, "END_EXCLUDE_LIST is missing");
    assert_null(taut_select_file_read("/", &problem));
    assert_string_equal(problem.text, "Is a directory");
    assert_null(taut_select_file_read("/dev/zero", &problem));
    assert_string_equal(problem.text, "it is larger than 4 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patterns_of_the_parser_match_symbols),
        cmocka_unit_test(file_patterns_agree_with_fnmatch),
        cmocka_unit_test(a_file_may_be_saved_in_any_way),
        cmocka_unit_test(a_bad_file_is_refused_with_its_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
