/* The ops on real numbers that only compare, select or change a sign. They never round, so they
 * work on the elements' own bits: a narrow float is not widened, and a NaN is not disturbed. */
#include "core/float_codes.h"
#include "core/kernels/elementwise.h"
#include "vector/map.h"

typedef IK_JOIN(vu, ELEMENT_BITS) vcode;
typedef IK_JOIN(vi, ELEMENT_BITS) vsigned;

enum { SIZE = sizeof(element), CODES = VEC_BYTES / SIZE };

#if IS_NARROW
IK_INLINE vsigned magnitude(vcode x) { return (vsigned)(x & (element_code)(SIGN_CODE - 1)); }
IK_INLINE vcode is_nan(vcode x) {
    return (vcode)(magnitude(x) > (vsigned)SPLAT(vcode, GREATEST_CODE));
}
IK_INLINE vcode ordered(vcode a, vcode b) { return ~(is_nan(a) | is_nan(b)); }

/* Integers in the order of the floats, with both zeros at 0. */
IK_INLINE vsigned key(vcode x) {
    const vsigned negative = (vsigned)x < 0;
    return (magnitude(x) ^ negative) - negative;
}
#else
IK_INLINE vec key(vcode x) { return (vec)x; }
IK_INLINE vcode is_nan(vcode x) { return (vcode)(key(x) != (vec)x); }

/* The comparisons of `vec` need no help with NaNs. */
IK_INLINE vcode ordered(vcode a, vcode b) {
    (void)a, (void)b;
    return ~(vcode){0};
}
#endif

IK_INLINE vcode less(vcode a, vcode b) { return (vcode)(key(a) < key(b)) & ordered(a, b); }
IK_INLINE vcode less_or_equal(vcode a, vcode b) {
    return (vcode)(key(a) <= key(b)) & ordered(a, b);
}
IK_INLINE vcode equal(vcode a, vcode b) { return (vcode)(key(a) == key(b)) & ordered(a, b); }
IK_INLINE vcode unequal(vcode a, vcode b) { return ~equal(a, b); }
IK_INLINE vcode is_negative(vcode x) { return less(x, (vcode){0}); }
IK_INLINE vcode is_positive(vcode x) { return less((vcode){0}, x); }

IK_INLINE vcode identity(vcode x) { return x; }
IK_INLINE vcode relu(vcode x) { return x & ~is_negative(x); }
IK_INLINE vcode maximum(vcode a, vcode b) { return SELECT(is_nan(a) | less_or_equal(b, a), a, b); }
IK_INLINE vcode minimum(vcode a, vcode b) { return SELECT(is_nan(a) | less_or_equal(a, b), a, b); }
IK_INLINE vcode clamp(vcode x, vcode low, vcode high) { return minimum(maximum(x, low), high); }

#if IS_FLOAT
IK_INLINE vcode negate(vcode x) { return x ^ SIGN_CODE; }
IK_INLINE vcode absolute(vcode x) { return x & (element_code)(SIGN_CODE - 1); }
IK_INLINE vcode sign(vcode x) { return ((x & SIGN_CODE) | ONE_CODE) & is_positive(absolute(x)); }
#else
IK_INLINE vcode negate(vcode x) { return -x; }
IK_INLINE vcode absolute(vcode x) { return (x ^ is_negative(x)) - is_negative(x); }
IK_INLINE vcode sign(vcode x) { return is_negative(x) - is_positive(x); }
#endif

IK_INLINE vcode fetch(const ik_run *run, int32_t input, int64_t i, int64_t n) {
    const vcode x = (vcode)vec_load((const element *)run->in[input] + i, n * SIZE);
    return IS_BOOL ? (vcode)(x != 0) & 1 : x;
}

typedef vcode binary_op(vcode a, vcode b);

/* An op that moves, of which one form is set. */
typedef struct mover {
    vcode (*unary)(vcode x);
    binary_op *binary;
    vcode (*ternary)(vcode a, vcode b, vcode c);
} mover;

IK_INLINE vu8 moved(const ik_run *run, int64_t i, int64_t n, mover op) {
    const vcode a = fetch(run, 0, i, n);
    if (op.unary)
        return (vu8)op.unary(a);
    const vcode b = fetch(run, 1, i, n);
    return (vu8)(op.binary ? op.binary(a, b) : op.ternary(a, b, fetch(run, 2, i, n)));
}

IK_INLINE void move(const ik_run *shared, mover op) {
    const ik_run run = *shared;
    element *out = run.out;
    int64_t i = 0;
    for (; i + CHEAP_BATCH * CODES <= run.n; i += CHEAP_BATCH * CODES) {
        vu8 results[CHEAP_BATCH];
        IK_UNROLL
        for (int32_t k = 0; k < CHEAP_BATCH; k++)
            results[k] = moved(&run, i + k * CODES, CODES, op);
        IK_UNROLL
        for (int32_t k = 0; k < CHEAP_BATCH; k++)
            put_vector(&run, out + i + k * CODES, results[k]);
    }
    for (; i < run.n; i += CODES) {
        const int64_t n = ik_min(run.n - i, CODES);
        vec_store(out + i, moved(&run, i, n, op), n * SIZE);
    }
}

/* Compares `count` vectors of n elements each: SIZE whole ones, which fill a vector of bools, or a
 * single one. A lane of 0 or 1 stays so if it is halved, so one pack serves every width. */
IK_INLINE void compare_batch(const ik_run *run, int64_t i, int32_t count, int64_t n,
                             binary_op *holds) {
    vu16 truths[SIZE];
    IK_UNROLL
    for (int32_t k = 0; k < SIZE; k++) {
        const int64_t at = i + k % count * CODES;
        truths[k] = (vu16)(holds(fetch(run, 0, at, n), fetch(run, 1, at, n)) & 1);
    }
    IK_UNROLL
    for (int32_t k = 0; k < SIZE - 1; k++) /* a tree, whose nodes take over the leaves' slots */
        truths[k] = (vu16)vu16_pack(truths[2 * k % SIZE], truths[(2 * k + 1) % SIZE]);
    vec_store((ik_boolean *)run->out + i, (vu8)truths[(2 * SIZE - 2) % SIZE], count * n);
}

IK_INLINE void compare(const ik_run *shared, binary_op *holds) {
    const ik_run run = *shared;
    int64_t i = 0;
    for (; i + LANES8 <= run.n; i += LANES8)
        compare_batch(&run, i, SIZE, CODES, holds);
    for (; i < run.n; i += CODES)
        compare_batch(&run, i, 1, ik_min(run.n - i, CODES), holds);
}

static void identity_run(const ik_run *run) { move(run, (mover){.unary = identity}); }
static void neg_run(const ik_run *run) { move(run, (mover){.unary = negate}); }
static void abs_run(const ik_run *run) { move(run, (mover){.unary = absolute}); }
static void sign_run(const ik_run *run) { move(run, (mover){.unary = sign}); }
static void relu_run(const ik_run *run) { move(run, (mover){.unary = relu}); }
static void maximum_run(const ik_run *run) { move(run, (mover){.binary = maximum}); }
static void minimum_run(const ik_run *run) { move(run, (mover){.binary = minimum}); }
static void clamp_run(const ik_run *run) { move(run, (mover){.ternary = clamp}); }
static void eq_run(const ik_run *run) { compare(run, equal); }
static void ne_run(const ik_run *run) { compare(run, unequal); }
static void lt_run(const ik_run *run) { compare(run, less); }
static void le_run(const ik_run *run) { compare(run, less_or_equal); }

#if IS_FLOAT
IK_INLINE vcode relu_backward(vcode gradient, vcode x) {
    return gradient & ~less_or_equal(x, (vcode){0});
}

static void relu_backward_run(const ik_run *run) { move(run, (mover){.binary = relu_backward}); }
#endif

void INSTALL_KERNELS(ik_elementwise_kernels *table) {
    table->map[IK_CONJ][DTYPE] = identity_run;
    table->map[IK_NEG][DTYPE] = IS_BOOL ? NULL : neg_run;
    table->map[IK_ABS][DTYPE] = abs_run;
    table->map[IK_SIGN][DTYPE] = sign_run;
    table->map[IK_RELU][DTYPE] = relu_run;
    table->map[IK_MAXIMUM][DTYPE] = maximum_run;
    table->map[IK_MINIMUM][DTYPE] = minimum_run;
    table->map[IK_OP_CLAMP][DTYPE] = clamp_run;
    table->map[IK_EQ][DTYPE] = eq_run;
    table->map[IK_NE][DTYPE] = ne_run;
    table->map[IK_LT][DTYPE] = lt_run;
    table->map[IK_LE][DTYPE] = le_run;
#if IS_FLOAT
    table->map[IK_RELU_BACKWARD][DTYPE] = relu_backward_run;
#elif IS_BOOL
    table->map[IK_ADD][DTYPE] = maximum_run;
    table->map[IK_SUB][DTYPE] = ne_run;
    table->map[IK_MUL][DTYPE] = minimum_run;
    table->map[IK_SQUARE][DTYPE] = identity_run;
#else
    for (int32_t op = IK_FLOOR; op <= IK_ROUND_EVEN; op++)
        table->map[op][DTYPE] = identity_run;
#endif
}
