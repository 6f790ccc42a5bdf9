/* Integers to each other, and to and from f32 and f64. */
#include "core/kernels/cast.h"
#include "scalar/typed.h"

#if IS_SIGNED
typedef int64_t extended;
#else
typedef uint64_t extended;
#endif

IK_INLINE void wrap(const ik_run *run, size_t to_size) {
    const element *x = run->in[0];
    for (int64_t i = 0; i < run->n; i++) {
        const extended value = x[i]; /* NOLINT(bugprone-signed-char-misuse) */
        memcpy((char *)run->out + i * to_size, &value, to_size); /* its low bytes come first */
    }
}

static void to_8_bits(const ik_run *run) { wrap(run, 1); }
static void to_16_bits(const ik_run *run) { wrap(run, 2); }
static void to_32_bits(const ik_run *run) { wrap(run, 4); }
static void to_64_bits(const ik_run *run) { wrap(run, 8); }

static void clamp(const ik_run *run) {
    const ik_dtype target = *(const ik_dtype *)run->params;
    const int64_t least = ik_least_integer(target);
    const uint64_t most = ik_most_integer(target);
    const element *x = run->in[0];
    element *out = run->out;
    for (int64_t i = 0; i < run->n; i++) {
        if (x[i] > 0)
            out[i] = (uint64_t)x[i] > most ? (element)most : x[i];
        else
            out[i] = (int64_t)x[i] < least ? (element)least : x[i];
    }
}

/* (double)most is exact, or else rounds up to the first value out of range. */
static element truncated(double x) {
    if (isnan(x))
        return 0;
    if (x <= (double)ik_least_integer(DTYPE))
        return (element)ik_least_integer(DTYPE);
    return x >= (double)ik_most_integer(DTYPE) ? (element)ik_most_integer(DTYPE) : (element)x;
}

static void to_f64(const ik_run *run) {
    const element *x = run->in[0];
    double *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = (double)x[i];
}

static void from_f64(const ik_run *run) {
    const double *x = run->in[0];
    element *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = truncated(x[i]);
}

#if ELEMENT_BITS < 64
static void to_f32(const ik_run *run) {
    const element *x = run->in[0];
    float *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = (float)x[i];
}

static void from_f32(const ik_run *run) {
    const float *x = run->in[0];
    element *out = run->out;
    for (int64_t i = 0; i < run->n; i++)
        out[i] = truncated(x[i]);
}
#else
static void to_odd_f64(const ik_run *run) {
    const element *x = run->in[0];
    double *out = run->out;
    for (int64_t i = 0; i < run->n; i++) {
        const bool negative = IS_SIGNED && (int64_t)x[i] < 0;
        uint64_t kept = negative ? -(uint64_t)x[i] : (uint64_t)x[i];
        double unit = negative ? -1 : 1;
        while (kept >> 53) {
            kept = kept >> 1 | (kept & 1);
            unit *= 2;
        }
        out[i] = (double)kept * unit;
    }
}
#endif

void INSTALL_KERNELS(ik_cast_kernels *table) {
    ik_run_kernel **to = table->convert[DTYPE];
    to[IK_U8] = to[IK_I8] = to_8_bits;
    to[IK_U16] = to[IK_I16] = to_16_bits;
    to[IK_U32] = to[IK_I32] = to_32_bits;
    to[IK_U64] = to[IK_I64] = to_64_bits;
    to[IK_F64] = to_f64;
    table->convert[IK_F64][DTYPE] = from_f64;
    table->clamp[DTYPE] = clamp;
#if ELEMENT_BITS < 64
    to[IK_F32] = to_f32;
    table->convert[IK_F32][DTYPE] = from_f32;
#else
    table->round_to_odd[DTYPE] = to_odd_f64;
#endif
}
