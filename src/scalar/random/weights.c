/* From logits to the whole-number weights of a categorical draw. */
#include "core/kernels/random.h"
#include "scalar/exp_core.h"

static double peak(const void *logits, int64_t n) {
    const number *x = logits;
    number most = -INFINITY;
    for (int64_t i = 0; i < n; i++)
        if (x[i] > most)
            most = x[i];
    return most;
}

static uint64_t weigh(uint64_t *weights, const void *logits, int64_t n, double most) {
    const number *x = logits;
    uint64_t sum = 0;
    for (int64_t i = 0; i < n; i++) {
        if (isnan(x[i]))
            return IK_NAN_WEIGHT;
        const number ratio = x[i] == most ? 1 : exp_core(x[i] - (number)most);
        weights[i] = (uint64_t)rint(ratio * 0x1p52);
        sum += weights[i];
    }
    return sum;
}

void INSTALL_KERNELS(ik_random_kernels *table) {
    table->peak[DTYPE] = peak;
    table->weigh[DTYPE] = weigh;
}
