/* Float arithmetic. */
#include "core/kernels/elementwise.h"
#include "scalar/typed.h"

static number add(number a, number b) { return a + b; }
static number subtract(number a, number b) { return a - b; }
static number multiply(number a, number b) { return a * b; }
static number divide(number a, number b) { return a / b; }

static void add_run(const ik_run *run) { map2(run, add); }
static void sub_run(const ik_run *run) { map2(run, subtract); }
static void mul_run(const ik_run *run) { map2(run, multiply); }
static void div_run(const ik_run *run) { map2(run, divide); }

void INSTALL_KERNELS(ik_elementwise_kernels *table) {
    table->map[IK_ADD][DTYPE] = add_run;
    table->map[IK_SUB][DTYPE] = sub_run;
    table->map[IK_MUL][DTYPE] = mul_run;
    table->map[IK_DIV][DTYPE] = div_run;
}
