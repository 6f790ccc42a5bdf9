/* alpha * sums + beta * c, for the real products that sum in kernels of their own. */
#include "scalar/matmul/sums.h"

static void scale(const ik_scaling *s) {
    const ik_formula factors = {.alpha = s->formula.alpha, .beta = s->formula.beta};
    for (int64_t i = 0; i < s->rows; i++)
        for (int64_t j = 0; j < s->columns; j++)
            put(DTYPE, ik_address(s->to, i, j),
                apply_formula(&factors, get(DTYPE, ik_address(s->sums, i, j)), (ik_strided){0},
                              ik_at(s->c, i, j)));
}

void INSTALL_KERNELS(ik_matmul_kernels *table) { table->gemm[DTYPE].scale = scale; }
