/* Between f32, f64 and the complex dtypes. */
#include "core/kernels/cast.h"
#include <math.h>

static float canonical32(float x) { return isnan(x) ? NAN : x; }
static double canonical64(double x) { return isnan(x) ? NAN : x; }

static void f32_to_f64(const ik_run *run) {
    const float *x = run->in[0];
    double *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = canonical64(x[i]);
}

static void f64_to_f32(const ik_run *run) {
    const double *x = run->in[0];
    float *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = canonical32((float)x[i]);
}

static double round_to_odd(double x) {
    if (!isfinite(x))
        return x;
    int exponent;
    const double steps = frexp(fabs(x), &exponent) * (1 << IK_ODD_F32_BITS);
    const int32_t whole = (int32_t)steps;
    return copysign(ldexp(whole | (whole != steps), exponent - IK_ODD_F32_BITS), x);
}

static void f64_to_odd_f32(const ik_run *run) {
    const double *x = run->in[0];
    float *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = (float)round_to_odd(x[i]);
}

static void c64_to_f32(const ik_run *run) {
    const ik_c64 *x = run->in[0];
    float *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = canonical32(x[i].re);
}

static void c128_to_f64(const ik_run *run) {
    const ik_c128 *x = run->in[0];
    double *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = canonical64(x[i].re);
}

static void f32_to_c64(const ik_run *run) {
    const float *x = run->in[0];
    ik_c64 *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = (ik_c64){canonical32(x[i]), 0};
}

static void f64_to_c128(const ik_run *run) {
    const double *x = run->in[0];
    ik_c128 *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = (ik_c128){canonical64(x[i]), 0};
}

void INSTALL_KERNELS(ik_cast_kernels *table) {
    table->convert[IK_F32][IK_F64] = f32_to_f64;
    table->convert[IK_F64][IK_F32] = f64_to_f32;
    table->round_to_odd[IK_F64] = f64_to_odd_f32;
    table->convert[IK_C64][IK_F32] = c64_to_f32;
    table->convert[IK_C128][IK_F64] = c128_to_f64;
    table->convert[IK_F32][IK_C64] = f32_to_c64;
    table->convert[IK_F64][IK_C128] = f64_to_c128;
}
