/* The microkernel with two bf16 in each lane. The instruction is two FMAs, which take the upper
 * half first and flush subnormals. With the halves swapped it is the reference's chain, unless that
 * meets a subnormal.
 *
 * It cannot if every input is zero or at least 2^-56. Having 8 bits, those are multiples of 2^-63.
 * So every product and every sum is a multiple of 2^-126, the least normal number. */
#include "vector/matmul/microkernel.h"

enum { LEAST_SAFE_CODE = (127 - 56) << 7 };

/* Returns a mask of the halves that are not safe. */
IK_INLINE vi16 swap_halves(char *pairs, int64_t lanes) {
    const vu32 swapped = vu32_rotate((vu32)vec_load(pairs, lanes * SIZE), 16);
    vec_store(pairs, (vu8)swapped, lanes * SIZE);
    return ((vu16)swapped & 0x7fff) - 1 < LEAST_SAFE_CODE - 1; /* a zero wraps round */
}

static bool prepare(char *pairs, int64_t rows, int64_t columns, int64_t row_step) {
    vi16 unsafe = {0};
    for (int64_t i = 0; i < rows; i++, pairs += row_step) {
        int64_t j = 0;
        for (; j + LANES <= columns; j += LANES)
            unsafe |= swap_halves(pairs + j * SIZE, LANES);
        if (j < columns)
            unsafe |= swap_halves(pairs + j * SIZE, columns - j);
    }
    return !ANY(unsafe);
}

IK_INLINE vec dot_add(vec a, vec b, vec sum) { return vbf16_dot_add((vu16)a, (vu16)b, sum); }

IK_INLINE vec upper(vec pairs) { return (vec)((vu32)pairs & 0xffff0000); }
IK_INLINE vec lower(vec pairs) { return (vec)((vu32)pairs << 16); }

IK_INLINE vec two_fmas(vec a, vec b, vec sum) {
    return vf32_fma(lower(a), lower(b), vf32_fma(upper(a), upper(b), sum));
}

static void multiply(const ik_product *p) {
    multiply_with(p, (arithmetic){SIZE, load_elements, dot_add});
}
static void multiply_any(const ik_product *p) {
    multiply_with(p, (arithmetic){SIZE, load_elements, two_fmas});
}

void INSTALL_KERNELS(ik_matmul_kernels *table) {
    static ik_microkernel kernel;
    kernel = microkernel_of(multiply, 2, IK_BF16, IK_BF16);
    kernel.prepare = prepare;
    kernel.multiply_any = multiply_any;
    table->dot[IK_BF16][IK_BF16] = &kernel;
}
