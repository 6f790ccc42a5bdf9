/* Arithmetic on floats and unsigned integers. Signed ones wrap to the same bits. */
#include "core/kernels/elementwise.h"
#include "scalar/typed.h"

static number add(number a, number b) { return (number)(a + b); }
static number subtract(number a, number b) { return (number)(a - b); }

/* 1U keeps two u16 from being promoted to int, whose product could overflow. */
static number multiply(number a, number b) { return (number)(1U * a * b); }
static number square(number x) { return multiply(x, x); }
static number affine(number x, const number *params) {
    return add(multiply(x, params[0]), params[1]);
}

static void add_run(const ik_run *run) { map2(run, add); }
static void sub_run(const ik_run *run) { map2(run, subtract); }
static void mul_run(const ik_run *run) { map2(run, multiply); }
static void square_run(const ik_run *run) { map1(run, square); }
static void affine_run(const ik_run *run) { map_with_params(run, affine); }

static void install_ring(ik_elementwise_kernels *table, ik_dtype dtype) {
    table->map[IK_ADD][dtype] = add_run;
    table->map[IK_SUB][dtype] = sub_run;
    table->map[IK_MUL][dtype] = mul_run;
    table->map[IK_SQUARE][dtype] = square_run;
    table->map[IK_OP_AFFINE][dtype] = affine_run;
}

#if IS_FLOAT
static number divide(number a, number b) { return a / b; }
static number reciprocal(number x) { return 1 / x; }
static number root(number x) { return MATH(sqrt)(x); }
static number reciprocal_root(number x) { return 1 / root(x); }

static void div_run(const ik_run *run) { map2(run, divide); }
static void recip_run(const ik_run *run) { map1(run, reciprocal); }
static void sqrt_run(const ik_run *run) { map1(run, root); }
static void rsqrt_run(const ik_run *run) { map1(run, reciprocal_root); }
#endif

void INSTALL_KERNELS(ik_elementwise_kernels *table) {
    install_ring(table, DTYPE);
#if IS_FLOAT
    table->map[IK_DIV][DTYPE] = div_run;
    table->map[IK_RECIP][DTYPE] = recip_run;
    table->map[IK_SQRT][DTYPE] = sqrt_run;
    table->map[IK_RSQRT][DTYPE] = rsqrt_run;
#else
    install_ring(table, IK_JOIN(IK_I, ELEMENT_BITS));
#endif
}
