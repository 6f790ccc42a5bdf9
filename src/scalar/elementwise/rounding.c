/* Rounding floats to integers, and the remainders. libm's results here are exact. */
#include "core/kernels/elementwise.h"
#include "scalar/typed.h"

static number round_down(number x) { return MATH(floor)(x); }
static number round_up(number x) { return MATH(ceil)(x); }
static number round_to_zero(number x) { return MATH(trunc)(x); }
static number round_ties_away(number x) { return MATH(round)(x); }
static number round_ties_even(number x) { return MATH(rint)(x); }

static number modulo(number a, number b) {
    const number rest = MATH(fmod)(a, b);
    if (rest == 0)
        return MATH(copysign)(0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

static number rem_floor(number a, number b) { return a - round_down(a / b) * b; }

static void floor_run(const ik_run *run) { map1(run, round_down); }
static void ceil_run(const ik_run *run) { map1(run, round_up); }
static void trunc_run(const ik_run *run) { map1(run, round_to_zero); }
static void round_run(const ik_run *run) { map1(run, round_ties_away); }
static void round_even_run(const ik_run *run) { map1(run, round_ties_even); }
static void remainder_run(const ik_run *run) { map2(run, modulo); }
static void rem_floor_run(const ik_run *run) { map2(run, rem_floor); }

void INSTALL_KERNELS(ik_elementwise_kernels *table) {
    table->map[IK_FLOOR][DTYPE] = floor_run;
    table->map[IK_CEIL][DTYPE] = ceil_run;
    table->map[IK_TRUNC][DTYPE] = trunc_run;
    table->map[IK_ROUND][DTYPE] = round_run;
    table->map[IK_ROUND_EVEN][DTYPE] = round_even_run;
    table->map[IK_REMAINDER][DTYPE] = remainder_run;
    table->map[IK_REM_FLOOR][DTYPE] = rem_floor_run;
}
