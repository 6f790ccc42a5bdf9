/* Integer division, with a result for every pair. */
#include "core/kernels/elementwise.h"
#include "scalar/typed.h"

#if IS_SIGNED
static const number MOST = IK_JOIN(IK_JOIN(INT, ELEMENT_BITS), _MAX);
static const number LEAST = IK_JOIN(IK_JOIN(INT, ELEMENT_BITS), _MIN);

static number divide(number a, number b) {
    if (b == 0)
        return (number)(a > 0 ? MOST : a < 0 ? LEAST : 0);
    return (number)(a == LEAST && b == -1 ? LEAST : a / b);
}

static number modulo(number a, number b) {
    if (b == 0 || b == -1)
        return 0;
    const number rest = (number)(a % b);
    return (number)(rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest);
}
#else
static number divide(number a, number b) { return (number)(b ? a / b : a ? (number)-1 : 0); }
static number modulo(number a, number b) { return (number)(b ? a % b : 0); }
#endif

static void div_run(const ik_run *run) { map2(run, divide); }
static void remainder_run(const ik_run *run) { map2(run, modulo); }

void INSTALL_KERNELS(ik_elementwise_kernels *table) {
    table->map[IK_DIV][DTYPE] = div_run;
    table->map[IK_REMAINDER][DTYPE] = remainder_run;
}
