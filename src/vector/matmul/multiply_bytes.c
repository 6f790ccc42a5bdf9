/* The microkernels with four bytes in each lane, for levels whose instruction sums them exactly.
 *
 * The instruction wants one signedness of b for each of a. A b of the other has its top bits
 * flipped, which adds the same number, 128 or -128, to each element. So the product of a and zeros,
 * flipped likewise, is what all of a row's sums have gained. */
#include "vector/matmul/microkernel.h"

typedef vec dot_fn(vec a, vec b, vec sum);

IK_INLINE vec signed_dot(vec a, vec b, vec sum) {
    return (vec)vi8_dot_add((vi8)a, (vu8)b, (vi32)sum);
}
IK_INLINE vec unsigned_dot(vec a, vec b, vec sum) {
    return (vec)vu8_dot_add((vu8)a, (vu8)b, (vi32)sum);
}

#define TOP_BITS 0x80808080U

IK_INLINE vec load_flipped(const char *from, int64_t lanes) {
    return load_elements(from, lanes) ^ TOP_BITS;
}

IK_INLINE uint32_t gain_of(const char *a, int64_t k, dot_fn *dot) {
    vec parts = {0};
    for (int64_t t = 0; t < k; t += LANES)
        parts = dot(load_elements(a + t * SIZE, ik_min(k - t, LANES)), splat(TOP_BITS), parts);
    uint32_t gain = 0;
    for (int32_t i = 0; i < LANES; i++)
        gain += parts[i];
    return gain;
}

/* A product with a dot instruction is a single item, and the rows of its a are dense. */
IK_INLINE void multiply_bytes(const ik_product *p, dot_fn *dot, bool signs_differ) {
    if (signs_differ == VEC_DOT_MIXES_SIGNS) {
        multiply_with(p, (arithmetic){SIZE, load_elements, dot});
        return;
    }
    multiply_with(p, (arithmetic){SIZE, load_flipped, dot});
    for (int64_t i = 0; i < p->m; i++) {
        const vec loss = splat(-gain_of(ik_address(p->a, i, 0), p->k, dot));
        char *sums = ik_address(p->sums, i, 0);
        int64_t j = 0;
        for (; j + LANES <= p->n; j += LANES)
            deliver(sums + j * SIZE, loss, LANES, true);
        deliver(sums + j * SIZE, loss, p->n - j, true);
    }
}

static void u8_by_u8(const ik_product *p) { multiply_bytes(p, unsigned_dot, false); }
static void u8_by_i8(const ik_product *p) { multiply_bytes(p, unsigned_dot, true); }
static void i8_by_u8(const ik_product *p) { multiply_bytes(p, signed_dot, true); }
static void i8_by_i8(const ik_product *p) { multiply_bytes(p, signed_dot, false); }

void INSTALL_KERNELS(ik_matmul_kernels *table) {
    static ik_microkernel kernels[4];
    kernels[0] = microkernel_of(u8_by_u8, 4, IK_U8, IK_U8);
    kernels[1] = microkernel_of(u8_by_i8, 4, IK_U8, IK_I8);
    kernels[2] = microkernel_of(i8_by_u8, 4, IK_I8, IK_U8);
    kernels[3] = microkernel_of(i8_by_i8, 4, IK_I8, IK_I8);
    for (int32_t i = 0; i < IK_COUNT(kernels); i++)
        table->dot[kernels[i].a_dtype][kernels[i].b_dtype] = &kernels[i];
}
