/* The microkernels with two i16 in each lane. A b of bytes is widened as it is loaded. */
#include "vector/matmul/microkernel.h"

IK_INLINE vec dot_add(vec a, vec b, vec sum) { return (vec)vi16_dot((vi16)a, (vi16)b) + sum; }

IK_INLINE vec load_u8(const char *from, int64_t lanes) {
    return (vec)vu8_widen(vec_load(from, 2 * lanes));
}
IK_INLINE vec load_i8(const char *from, int64_t lanes) {
    return (vec)vi8_widen((vi8)vec_load(from, 2 * lanes));
}

static void by_u8(const ik_product *p) { multiply_with(p, (arithmetic){2, load_u8, dot_add}); }
static void by_i8(const ik_product *p) { multiply_with(p, (arithmetic){2, load_i8, dot_add}); }
static void by_i16(const ik_product *p) {
    multiply_with(p, (arithmetic){4, load_elements, dot_add});
}

void INSTALL_KERNELS(ik_matmul_kernels *table) {
    static ik_microkernel u8, i8, i16;
    u8 = microkernel_of(by_u8, 2, IK_I16, IK_U8);
    i8 = microkernel_of(by_i8, 2, IK_I16, IK_I8);
    i16 = microkernel_of(by_i16, 2, IK_I16, IK_I16);
    table->dot[IK_U8][IK_U8] = table->dot[IK_I8][IK_U8] = &u8;
    table->dot[IK_U8][IK_I8] = table->dot[IK_I8][IK_I8] = &i8;
    table->dot[IK_I16][IK_I16] = &i16;
}
