/* The microkernel with two i16 in each lane, which bytes are widened to. */
#include "vector/typed.h"

#define K_PER_LANE 2

IK_INLINE vec multiply_add(vec a, vec b, vec sum) { return (vec)vi16_dot((vi16)a, (vi16)b) + sum; }

#include "vector/matmul/microkernel.h"

void INSTALL_KERNELS(ik_matmul_kernels *table) {
    table->integer_dot[IK_U8] = table->integer_dot[IK_I8] = table->integer_dot[IK_I16] =
        microkernel_for(IK_I16);
}
