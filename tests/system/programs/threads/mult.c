/* A tiled matrix product on StarPU: a task for each pair of tiles, and one with no name. */
#include <starpu.h>

#include "planted.h"

enum { TILES = 4, SIDE = 64 };

struct matrix {
    double tiles[TILES][TILES][SIDE][SIDE];
    starpu_data_handle_t handles[TILES][TILES];
};

static struct matrix a, b, c;

static void multiply_tiles(void *buffers[], void *unused)
{
    double(*left)[SIDE] = (void *)STARPU_MATRIX_GET_PTR(buffers[0]);
    double(*right)[SIDE] = (void *)STARPU_MATRIX_GET_PTR(buffers[1]);
    double(*product)[SIDE] = (void *)STARPU_MATRIX_GET_PTR(buffers[2]);

    (void)unused;
    for (int i = 0; i < SIDE; i++)
        for (int k = 0; k < SIDE; k++)
            for (int j = 0; j < SIDE; j++)
                product[i][j] += left[i][k] * right[k][j];
}

static void rest(void *buffers[], void *unused)
{
    (void)buffers, (void)unused;
    take_ms(50);
}

static void share(struct matrix *matrix, double value)
{
    for (int tile = 0; tile < TILES * TILES; tile++) {
        double(*cells)[SIDE] = matrix->tiles[tile / TILES][tile % TILES];

        for (int cell = 0; cell < SIDE * SIDE; cell++)
            cells[cell / SIDE][cell % SIDE] = value;
        starpu_matrix_data_register(&matrix->handles[tile / TILES][tile % TILES], STARPU_MAIN_RAM,
                                    (uintptr_t)cells, SIDE, SIDE, SIDE, sizeof value);
    }
}

static void take_back(struct matrix *matrix, double value)
{
    for (int tile = 0; tile < TILES * TILES; tile++) {
        starpu_data_unregister(matrix->handles[tile / TILES][tile % TILES]);
        CHECK(matrix->tiles[tile / TILES][tile % TILES][SIDE - 1][0] == value);
    }
}

int main(void)
{
    struct starpu_codelet gemm = {.cpu_funcs = {multiply_tiles},
                                  .nbuffers = 3,
                                  .modes = {STARPU_R, STARPU_R, STARPU_RW},
                                  .name = "gemm"};
    struct starpu_codelet nameless = {.cpu_funcs = {rest}};

    CHECK(starpu_init(NULL) == 0);
    share(&a, 2);
    share(&b, 3);
    share(&c, 0);
    for (int i = 0; i < TILES; i++)
        for (int j = 0; j < TILES; j++)
            for (int k = 0; k < TILES; k++)
                CHECK(starpu_task_insert(&gemm, STARPU_R, a.handles[i][k], STARPU_R,
                                         b.handles[k][j], STARPU_RW, c.handles[i][j], 0) == 0);
    CHECK(starpu_task_insert(&nameless, 0) == 0);
    CHECK(starpu_task_insert(&nameless, STARPU_NAME, "pause", 0) == 0);
    starpu_task_wait_for_all();
    take_back(&a, 2);
    take_back(&b, 3);
    take_back(&c, 2 * 3 * TILES * SIDE);
    starpu_shutdown();
    puts("done");
    return 0;
}
