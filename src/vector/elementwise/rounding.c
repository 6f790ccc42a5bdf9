/* Rounding floats to integers, and the remainders. */
#include "vector/elementwise/floats.h"

IK_INLINE vec round_ties_even(vec x) { return TYPED(rint)(x); }

IK_INLINE vec round_down(vec x) {
    const vec nearest = round_ties_even(x);
    return nearest - only_where(nearest > x, splat(1));
}

IK_INLINE vec round_up(vec x) { return -round_down(-x); }
IK_INLINE vec round_to_zero(vec x) { return with_sign_of(round_down(absolute(x)), x); }

IK_INLINE vec round_ties_away(vec x) {
    const vec nearest = round_ties_even(absolute(x));
    return with_sign_of(nearest + only_where(absolute(x) - nearest == 0.5F, splat(1)), x);
}

/* The quotient that one step of long division can take exactly. */
#define RADIX ((number)((number_bits)1 << (MANTISSA_BITS - 1)))

/* a modulo b, for 0 <= a < RADIX b. Every step is exact. */
IK_INLINE vec reduce(vec a, vec b) {
    const vec rest = TYPED(fma)(-round_ties_even(a / b), b, a);
    return rest + only_where(rest < 0, b);
}

/* The same for any finite a >= 0 and b > 0. Most vectors enter neither loop. */
IK_INLINE vec long_division(vec a, vec b) {
    vec multiple = b;
    while (ANY(a >= multiple * RADIX))
        multiple = SELECT(a >= multiple * RADIX, multiple * RADIX, multiple);
    for (; ANY(multiple > b); multiple = TYPED(max)(multiple * (1 / RADIX), b))
        a = reduce(a, multiple);
    return reduce(a, b);
}

IK_INLINE vec modulo(vec a, vec b) {
    const vmask defined = (absolute(a) <= LARGEST_FINITE) & (absolute(b) > 0);
    const vmask finite = defined & (absolute(b) <= LARGEST_FINITE);
    const vec divided =
        long_division(only_where(finite, absolute(a)), SELECT(finite, absolute(b), splat(1)));
    const vec rest = SELECT(finite, divided, absolute(a));
    const vmask signs_differ = ((vmask)a ^ (vmask)b) < 0;
    const vec result = SELECT(signs_differ & (rest > 0), absolute(b) - rest, rest);
    return SELECT(defined, with_sign_of(result, b), splat(NAN));
}

IK_INLINE vec rem_floor(vec a, vec b) { return a - round_down(a / b) * b; }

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
