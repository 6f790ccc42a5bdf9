/* Complex numbers, with their parts interleaved as in memory. What belongs to a whole number, such
 * as its modulus, is computed in both of its lanes. */
#include "core/constants/complex_scales.h"
#include "vector/cast/block.h"
#include "vector/elementwise/floats.h"
#include "vector/pairs.h"
#include "vector/transpose.h"

IK_INLINE vmask either_part(vmask m) { return m | (vmask)swap_parts((vec)m); }
IK_INLINE vmask both_parts(vmask m) { return m & (vmask)swap_parts((vec)m); }

IK_INLINE vec negate(vec z) { return -z; }

IK_INLINE vec add(vec a, vec b) { return a + b; }
IK_INLINE vec subtract(vec a, vec b) { return a - b; }

IK_INLINE vec square(vec z) { return complex_product(z, z); }

/* `if_large` or `if_small` where the rule scales z, and otherwise 1. */
IK_INLINE vec by_size(vec z, scale_rule rule, number if_large, number if_small) {
    return SELECT(either_part(absolute(z) > rule.large), splat(if_large),
                  SELECT(both_parts(absolute(z) < rule.small), splat(if_small), splat(1)));
}

IK_INLINE vec factor(vec z, scale_rule rule) { return by_size(z, rule, rule.shrink, rule.grow); }

IK_INLINE vec inverse_factor(vec z, scale_rule rule) {
    return by_size(z, rule, 1 / rule.shrink, 1 / rule.grow);
}

/* Smith's method (1962), which divides through by the larger part of b. */
IK_INLINE vec divide(vec a, vec b) {
    const vec z = a * factor(a, FOR_DIVISION), over_i = conjugate(swap_parts(z));
    const vec w = b * factor(b, FOR_DIVISION), re = real_part(w), im = imaginary_part(w);
    const vmask steep = absolute(re) < absolute(im);
    const vec larger = SELECT(steep, im, re), smaller = SELECT(steep, re, im);
    const vec ratio = smaller / larger;
    const vec q =
        (SELECT(steep, over_i, z) + SELECT(steep, z, over_i) * ratio) / (larger + smaller * ratio);
    return SELECT(both_parts(b == 0), a * INFINITY,
                  q * (factor(b, FOR_DIVISION) * inverse_factor(a, FOR_DIVISION)));
}

IK_INLINE vec plain_modulus(vec z) { return TYPED(sqrt)(z * z + swap_parts(z * z)); }

IK_INLINE vec modulus(vec z) {
    const vec scaled = plain_modulus(z * factor(z, FOR_MODULUS));
    return SELECT(either_part(absolute(z) == INFINITY), splat(INFINITY),
                  scaled * inverse_factor(z, FOR_MODULUS));
}

IK_INLINE vec sign(vec z) {
    const vmask infinite = absolute(z) == INFINITY;
    const vec direction =
        SELECT(either_part(infinite), with_sign_of(only_where(infinite, splat(1)), z),
               z * factor(z, FOR_MODULUS));
    return only_where(~(either_part(TYPED(is_nan)(z)) | both_parts(z == 0)),
                      direction / plain_modulus(direction));
}

IK_INLINE vec fetch(const ik_run *run, int32_t input, int64_t i, int64_t n) {
    return load((const element *)run->in[input] + i, n);
}

/* Unlike `store`, this keeps the bits of a NaN. */
IK_INLINE void put(const ik_run *run, int64_t i, int64_t n, vec z) {
    vec_store((element *)run->out + i, (vu8)z, n * (int64_t)sizeof(element));
}

IK_INLINE void neg_step(const ik_run *run, int64_t i, int64_t n) {
    put(run, i, n, negate(fetch(run, 0, i, n)));
}

IK_INLINE void conj_step(const ik_run *run, int64_t i, int64_t n) {
    put(run, i, n, conjugate(fetch(run, 0, i, n)));
}

IK_INLINE void abs_step(const ik_run *run, int64_t i, int64_t n) {
    const vec twice = TYPED(canonical)(modulus(fetch(run, 0, i, n)));
    const vu8 once = NUMBER_BITS == 32 ? (vu8)vu64_pack((vu64)twice >> 32, (vu64){0})
                                       : (vu8)vf64_even_lanes((vf64)twice, (vf64)twice);
    vec_store((number *)run->out + i, once, n * (int64_t)sizeof(number));
}

/* Each part's 0 or 1 is packed down to a byte, which leaves a 16-bit lane per number. */
IK_INLINE void compare(const ik_run *run, int64_t i, int64_t n, bool equal) {
    vu16 same = (vu16)((fetch(run, 0, i, n) == fetch(run, 1, i, n)) & 1);
    IK_UNROLL
    for (int32_t k = 0; k < ik_size_slot(sizeof(number)); k++)
        same = (vu16)vu16_pack(same, same);
    const vu16 truths = (vu16)(equal ? same == 0x0101 : same != 0x0101) & 1;
    vec_store((ik_boolean *)run->out + i, vu16_pack(truths, truths), n);
}

IK_INLINE void eq_step(const ik_run *run, int64_t i, int64_t n) { compare(run, i, n, true); }
IK_INLINE void ne_step(const ik_run *run, int64_t i, int64_t n) { compare(run, i, n, false); }

static void add_run(const ik_run *run) { map2(run, add); }
static void sub_run(const ik_run *run) { map2(run, subtract); }
static void mul_run(const ik_run *run) { map2(run, complex_product); }
static void div_run(const ik_run *run) { map2(run, divide); }
static void square_run(const ik_run *run) { map1(run, square); }
static void sign_run(const ik_run *run) { map1(run, sign); }
static void neg_run(const ik_run *run) { for_each_vector(run, LANES, neg_step); }
static void conj_run(const ik_run *run) { for_each_vector(run, LANES, conj_step); }
static void abs_run(const ik_run *run) { for_each_vector(run, LANES, abs_step); }
static void eq_run(const ik_run *run) { for_each_vector(run, LANES, eq_step); }
static void ne_run(const ik_run *run) { for_each_vector(run, LANES, ne_step); }

void INSTALL_KERNELS(ik_elementwise_kernels *table) {
    table->map[IK_ADD][DTYPE] = add_run;
    table->map[IK_SUB][DTYPE] = sub_run;
    table->map[IK_MUL][DTYPE] = mul_run;
    table->map[IK_DIV][DTYPE] = div_run;
    table->map[IK_SQUARE][DTYPE] = square_run;
    table->map[IK_SIGN][DTYPE] = sign_run;
    table->map[IK_NEG][DTYPE] = neg_run;
    table->map[IK_CONJ][DTYPE] = conj_run;
    table->map[IK_ABS][DTYPE] = abs_run;
    table->map[IK_EQ][DTYPE] = eq_run;
    table->map[IK_NE][DTYPE] = ne_run;
}
