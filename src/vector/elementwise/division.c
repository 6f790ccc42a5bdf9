/* Division of integers of up to 32 bits, in floats that hold them exactly. */
#include "core/float_codes.h"
#include "core/kernels/elementwise.h"
#include "vector/map.h"

#if ELEMENT_BITS == 32
typedef vf64 vreal;
typedef vu64 vword;
#define ANCHOR 0x1.8p52
#else
typedef vf32 vreal;
typedef vu32 vword;
#define ANCHOR 0x1.8p23F
#endif

enum { LANES_PER_WORD = sizeof ANCHOR / sizeof(element) };

/* The anchor's last place is 1, so an integer can be put into its low bits, or rounded there. */
IK_INLINE vreal lowest_lane(vword words) {
    return (vreal)((words & (element_code)-1) | (vword)SPLAT(vreal, ANCHOR)) - ANCHOR;
}

/* Each lane of a word is divided in turn, which needs no shuffles. (a + 1/2) / b is further from an
 * integer than its rounding can move it, so it floors as a / b does. b = 0 gives some lane. */
IK_INLINE vbits divide_magnitudes(vbits a, vbits b) {
    vword quotients = {0};
    IK_UNROLL
    for (int32_t k = 0; k < LANES_PER_WORD; k++) {
        const int32_t shift = k * ELEMENT_BITS;
        const vreal q = (lowest_lane((vword)a >> shift) + 0.5F) / lowest_lane((vword)b >> shift);
        quotients |= ((vword)((q - 0.5F) + ANCHOR) & (element_code)-1) << shift;
    }
    return (vbits)quotients;
}

IK_INLINE vbits is_negative(vbits x) { return IS_SIGNED ? (vbits)((vmask)x < 0) : (vbits){0}; }
IK_INLINE vbits negate_where(vbits mask, vbits x) { return (x ^ mask) - mask; }
IK_INLINE vbits magnitude(vbits x) { return negate_where(is_negative(x), x); }

IK_INLINE vbits quotient(vbits a, vbits b) {
    return negate_where(is_negative(a ^ b), divide_magnitudes(magnitude(a), magnitude(b)));
}

IK_INLINE vec divide(vec a, vec b) {
    const element_code most = IS_SIGNED ? SIGN_CODE - 1 : (element_code)-1;
    const vbits limit = (is_negative((vbits)a) ^ most) & (vbits)(a != 0);
    return (vec)SELECT(b == 0, limit, quotient((vbits)a, (vbits)b));
}

IK_INLINE vec modulo(vec signed_a, vec signed_b) {
    const vbits a = (vbits)signed_a, b = (vbits)signed_b, rest = a - quotient(a, b) * b;
    return (vec)((rest + (b & is_negative(rest ^ b) & (vbits)(rest != 0))) & (vbits)(b != 0));
}

static void div_run(const ik_run *run) { map2(run, divide); }
static void remainder_run(const ik_run *run) { map2(run, modulo); }

void INSTALL_KERNELS(ik_elementwise_kernels *table) {
    table->map[IK_DIV][DTYPE] = div_run;
    table->map[IK_REMAINDER][DTYPE] = remainder_run;
}
