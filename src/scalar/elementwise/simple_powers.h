/* The powers 2, 3, -1 and 1/2, which take a few exact steps. The including file defines `base`, as
 * float or double. */
#ifndef IK_SCALAR_ELEMENTWISE_SIMPLE_POWERS_H
#define IK_SCALAR_ELEMENTWISE_SIMPLE_POWERS_H

#include <math.h>
#include <stdbool.h>

static inline base base_fma(base a, base b, base c) {
    return _Generic(a, float : fmaf, double : fma)(a, b, c);
}

static inline bool is_simple(base y) { return y == 2 || y == 3 || y == -1 || y == 0.5F; }

static inline base simple_power(base x, base y) {
    const base square = x * x;
    if (y == 2)
        return square;
    if (y == 3)
        return isinf(square * x) ? square * x : base_fma(square, x, base_fma(x, x, -square) * x);
    if (y == -1)
        return 1 / x;
    return x == 0 || isinf(x) ? square : (base)sqrt(x);
}

#endif
