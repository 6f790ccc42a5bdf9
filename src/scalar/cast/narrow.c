/* Narrow floats to f32 and back. */
#include "core/kernels/cast.h"
#include "scalar/typed.h"

static void to_f32(const ik_run *run) {
    const element *x = run->in[0];
    float *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = widen(x[i]);
}

static void from_f32(const ik_run *run) {
    const float *x = run->in[0];
    element *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = finish(x[i]);
}

void INSTALL_KERNELS(ik_cast_kernels *table) {
    table->convert[DTYPE][IK_F32] = to_f32;
    table->convert[IK_F32][DTYPE] = from_f32;
}
