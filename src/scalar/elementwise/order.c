/* The ops on real numbers that only compare, select or change a sign. They never round, and a NaN
 * keeps its bits. */
#include "core/float_codes.h"
#include "core/kernels/elementwise.h"
#include "scalar/typed.h"

#if IS_BOOL
static element fetch(const void *from, int64_t i) { return ((const element *)from)[i] != 0; }
#else
static element fetch(const void *from, int64_t i) { return ((const element *)from)[i]; }
#endif

static bool less(element a, element b) { return widen(a) < widen(b); }
static bool less_or_equal(element a, element b) { return widen(a) <= widen(b); }
static bool equal(element a, element b) { return widen(a) == widen(b); }
static bool unequal(element a, element b) { return widen(a) != widen(b); }
static bool is_nan(element x) { return unequal(x, x); }

static element identity(element x) { return x; }
static element relu(element x) { return less(x, 0) ? 0 : x; }
static element sign(element x) { return finish((number)(less(0, x) - less(x, 0))); }

static element maximum(element a, element b) { return is_nan(a) || less_or_equal(b, a) ? a : b; }
static element minimum(element a, element b) { return is_nan(a) || less_or_equal(a, b) ? a : b; }

#if IS_NARROW
static element negate(element x) { return x ^ SIGN_CODE; }
static element absolute(element x) { return x & (SIGN_CODE - 1); }
#elif IS_FLOAT
static element negate(element x) { return -x; }
static element absolute(element x) { return MATH(fabs)(x); }
#else
static element negate(element x) { return (element)(0 - (uint64_t)x); }
static element absolute(element x) { return less(x, 0) ? negate(x) : x; }
#endif

IK_INLINE void move1(const ik_run *run, element op(element)) {
    element *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = op(fetch(run->in[0], i));
}

IK_INLINE void move2(const ik_run *run, element op(element, element)) {
    element *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = op(fetch(run->in[0], i), fetch(run->in[1], i));
}

IK_INLINE void compare(const ik_run *run, bool holds(element, element)) {
    ik_boolean *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = holds(fetch(run->in[0], i), fetch(run->in[1], i));
}

static void identity_run(const ik_run *run) { move1(run, identity); }
static void neg_run(const ik_run *run) { move1(run, negate); }
static void abs_run(const ik_run *run) { move1(run, absolute); }
static void sign_run(const ik_run *run) { move1(run, sign); }
static void relu_run(const ik_run *run) { move1(run, relu); }
static void maximum_run(const ik_run *run) { move2(run, maximum); }
static void minimum_run(const ik_run *run) { move2(run, minimum); }
static void eq_run(const ik_run *run) { compare(run, equal); }
static void ne_run(const ik_run *run) { compare(run, unequal); }
static void lt_run(const ik_run *run) { compare(run, less); }
static void le_run(const ik_run *run) { compare(run, less_or_equal); }

static void clamp_run(const ik_run *run) {
    element *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = minimum(maximum(fetch(run->in[0], i), fetch(run->in[1], i)), fetch(run->in[2], i));
}

#if IS_FLOAT
static element relu_backward(element gradient, element x) {
    return less_or_equal(x, 0) ? 0 : gradient;
}

static void relu_backward_run(const ik_run *run) { move2(run, relu_backward); }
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
