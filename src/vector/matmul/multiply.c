/* The microkernel with one step of k in each lane. */
#include "vector/matmul/microkernel.h"

static void multiply(const ik_product *p) { multiply_with(p, ONE_STEP_A_LANE); }

void INSTALL_KERNELS(ik_matmul_kernels *table) {
    table->gemm[DTYPE].tile = microkernel_of(multiply, 1, IS_NARROW ? IK_F32 : DTYPE, DTYPE);
}
