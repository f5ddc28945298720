#include <string.h>

#include "tests/unit/template_fixture.h"
#include "tools/read/symbol_names.h"

static const struct {
    const char *symbol, *name;
} cases[] = {
    {"", ""},
    {"solve.constprop.0", "solve"},
    {"memcpy@@GLIBC_2.14", "memcpy"},
    {".omp_outlined..3", "omp_outlined"},
    {"dgemm_", "dgemm_"},
    {"__GI_strtod", "strtod"},
    {"__fluid_MOD_advect", "fluid::advect"},
    {"__fluid_MOD_advect._omp_fn.0", "fluid::advect"},
    {"fluid_mp_advect_", "fluid::advect"},
    {"_QMfluidPadvect", "fluid::advect"},
    {"_Znot_mangled", "_Znot_mangled"},
    {"_ZN9LAMMPS_NS9PairLJCut7computeEii", "LAMMPS_NS::PairLJCut::compute"},
    {"_ZN4Pair4evalILi1ELi0EEEvv", "Pair::eval<1, 0>"},
    {"_ZN12_GLOBAL__N_14workEv.cold", "work"},
    {"_ZNKSt6vectorIiSaIiEE4sizeEv", "std::vector<...>::size"},
    {"_ZZ4workiENKUliE_clEi", "work::{lambda#1}::operator()"},
    {"_ZNK4GridixEm", "Grid::operator[]"},
    {"_ZNK4GridltERKS_", "Grid::operator<"},
    {"_ZlsIiER4GridS1_T_", "operator<<<int>"},
    {"_ZNK4GridcvbEv", "Grid::operator bool"},
    {"_Z2coPZ2covE12_Z2cov.Frame.actor", "co"},
    {"_Znam", "operator new[]"},
    {"_Z4nameB5cxx11v", "name"},
    {"_Z9constructIiEPKcT_", "construct<int>"},
    {"_ZThn8_N4Grid3runEv", "Grid::run"},
};

static void test_names_are_short(void **state)
{
    (void)state;
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = symbol_name_readable(cases[i].symbol);

        assert_string_equal(name, cases[i].name);
    }
}

static void test_any_symbol_gives_printable_text(void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    (void)state;
    for (int i = 0; i < 20000; i++) {
        g_autofree char *symbol = g_strdup(cases[1 + i % (G_N_ELEMENTS(cases) - 1)].symbol);

        symbol[g_rand_int_range(random, 0, (gint32)strlen(symbol))] =
            (char)g_rand_int_range(random, 1, 256);

        g_autofree char *name = symbol_name_readable(symbol);

        assert_true(*name && g_utf8_validate(name, -1, NULL) && !strpbrk(name, "\n\t\033"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_names_are_short),
        cmocka_unit_test(test_any_symbol_gives_printable_text),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
