/* Arithmetic on floats and unsigned integers. Signed ones wrap to the same bits. */
#define BATCH (IS_NARROW ? 2 : CHEAP_BATCH)
#include "core/kernels/elementwise.h"
#include "vector/map.h"

IK_INLINE vec add(vec a, vec b) { return a + b; }
IK_INLINE vec subtract(vec a, vec b) { return a - b; }
IK_INLINE vec multiply(vec a, vec b) { return a * b; }
IK_INLINE vec square(vec x) { return x * x; }
IK_INLINE vec affine(vec x, const number *params) { return x * params[0] + params[1]; }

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
IK_INLINE vec divide(vec a, vec b) { return a / b; }
IK_INLINE vec reciprocal(vec x) { return 1 / x; }
IK_INLINE vec root(vec x) { return TYPED(sqrt)(x); }
IK_INLINE vec reciprocal_root(vec x) { return 1 / root(x); }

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
