/* The microkernel with four i8 in each lane, for levels with an instruction that sums them exactly.
 */
#include "vector/typed.h"

#define K_PER_LANE 4

IK_INLINE vec multiply_add(vec a, vec b, vec sum) {
    return (vec)vi8_dot_add((vi8)a, (vi8)b, (vi32)sum);
}

#include "vector/matmul/microkernel.h"

void INSTALL_KERNELS(ik_matmul_kernels *table) {
    table->integer_dot[IK_I8] = microkernel_for(IK_I8);
}
