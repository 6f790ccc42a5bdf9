#include "bare_sleef.h"

#include "vector/sleef_calls.h"

#define NUMBER f32

IK_INLINE void loop(float *out, const float *x, int64_t n, vf32 function(vf32)) {
    for (int64_t i = 0; i < n; i += LANES32)
        vec_store(out + i, (vu8)function((vf32)vec_load(x + i, VEC_BYTES)), VEC_BYTES);
}

static void exp_loop(float *out, const float *x, int64_t n) { loop(out, x, n, SLEEF(exp, u10)); }
static void expm1_loop(float *out, const float *x, int64_t n) {
    loop(out, x, n, SLEEF(expm1, u10));
}
static void log_loop(float *out, const float *x, int64_t n) { loop(out, x, n, SLEEF(log, u10)); }
static void log1p_loop(float *out, const float *x, int64_t n) {
    loop(out, x, n, SLEEF(log1p, u10));
}
static void sin_loop(float *out, const float *x, int64_t n) { loop(out, x, n, SLEEF(sin, u10)); }
static void cos_loop(float *out, const float *x, int64_t n) { loop(out, x, n, SLEEF(cos, u10)); }

const bare_loop BARE_LOOPS[] = {
    {"exp", exp_loop}, {"expm1", expm1_loop}, {"log", log_loop}, {"log1p", log1p_loop},
    {"sin", sin_loop}, {"cos", cos_loop},     {NULL, NULL},
};
