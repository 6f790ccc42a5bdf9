/* The microkernel with one step of k in each lane. */
#include "vector/matmul/microkernel.h"

void INSTALL_KERNELS(ik_matmul_kernels *table) { table->gemm[DTYPE].tile = microkernel_for(DTYPE); }
