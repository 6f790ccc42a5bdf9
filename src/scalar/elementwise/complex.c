/* Complex numbers. */
#include "core/constants/complex_scales.h"
#include "core/kernels/elementwise.h"
#include "scalar/typed.h"

static element computed(number re, number im) { return (element){canonical(re), canonical(im)}; }

static element add(element a, element b) { return computed(a.re + b.re, a.im + b.im); }
static element subtract(element a, element b) { return computed(a.re - b.re, a.im - b.im); }

static element multiply(element a, element b) {
    return computed(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

static element square(element z) { return multiply(z, z); }
static element negate(element z) { return (element){-z.re, -z.im}; }
static element conjugate(element z) { return (element){z.re, -z.im}; }

/* Scales *z by the rule, and returns the factor. */
static number rescale(element *z, scale_rule rule) {
    const number re = MATH(fabs)(z->re), im = MATH(fabs)(z->im);
    const number factor = re > rule.large || im > rule.large   ? rule.shrink
                          : re < rule.small && im < rule.small ? rule.grow
                                                               : 1;
    *z = (element){z->re * factor, z->im * factor};
    return factor;
}

/* Smith's method (1962), which divides through by the larger part of b. */
static element divide(element a, element b) {
    if (b.re == 0 && b.im == 0)
        return computed(a.re * INFINITY, a.im * INFINITY);
    const number a_factor = rescale(&a, FOR_DIVISION), undo = rescale(&b, FOR_DIVISION) / a_factor;
    if (MATH(fabs)(b.re) < MATH(fabs)(b.im)) {
        const number ratio = b.re / b.im, d = b.im + b.re * ratio;
        return computed((a.im + a.re * ratio) / d * undo, (-a.re + a.im * ratio) / d * undo);
    }
    const number ratio = b.im / b.re, d = b.re + b.im * ratio;
    return computed((a.re + a.im * ratio) / d * undo, (a.im - a.re * ratio) / d * undo);
}

static number plain_modulus(element z) { return MATH(sqrt)(z.re * z.re + z.im * z.im); }

static number modulus(element z) {
    if (isinf(z.re) || isinf(z.im))
        return INFINITY;
    const number factor = rescale(&z, FOR_MODULUS);
    return canonical(plain_modulus(z) / factor);
}

static element sign(element z) {
    if (isnan(z.re) || isnan(z.im) || (z.re == 0 && z.im == 0))
        return (element){0, 0};
    if (isinf(z.re) || isinf(z.im))
        z = (element){MATH(copysign)(isinf(z.re) ? 1.0F : 0.0F, z.re),
                      MATH(copysign)(isinf(z.im) ? 1.0F : 0.0F, z.im)};
    rescale(&z, FOR_MODULUS);
    return (element){z.re / plain_modulus(z), z.im / plain_modulus(z)};
}

IK_INLINE void each1(const ik_run *run, element op(element)) {
    const element *z = run->in[0];
    for (int64_t i = 0; i < run->n; i++)
        ((element *)run->out)[i] = op(z[i]);
}

IK_INLINE void each2(const ik_run *run, element op(element, element)) {
    const element *a = run->in[0], *b = run->in[1];
    for (int64_t i = 0; i < run->n; i++)
        ((element *)run->out)[i] = op(a[i], b[i]);
}

static void compare(const ik_run *run, bool equal) {
    const element *a = run->in[0], *b = run->in[1];
    for (int64_t i = 0; i < run->n; i++)
        ((ik_boolean *)run->out)[i] = (a[i].re == b[i].re && a[i].im == b[i].im) == equal;
}

static void abs_run(const ik_run *run) {
    const element *z = run->in[0];
    for (int64_t i = 0; i < run->n; i++)
        ((number *)run->out)[i] = modulus(z[i]);
}

static void add_run(const ik_run *run) { each2(run, add); }
static void sub_run(const ik_run *run) { each2(run, subtract); }
static void mul_run(const ik_run *run) { each2(run, multiply); }
static void div_run(const ik_run *run) { each2(run, divide); }
static void square_run(const ik_run *run) { each1(run, square); }
static void sign_run(const ik_run *run) { each1(run, sign); }
static void neg_run(const ik_run *run) { each1(run, negate); }
static void conj_run(const ik_run *run) { each1(run, conjugate); }
static void eq_run(const ik_run *run) { compare(run, true); }
static void ne_run(const ik_run *run) { compare(run, false); }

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
