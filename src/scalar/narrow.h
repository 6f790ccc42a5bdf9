/* The narrow float formats, by their definition. A code without its sign counts steps from zero:
 * 2^mantissa_bits of them in each binade, the subnormals having the lowest binade's spacing. */
#ifndef IK_SCALAR_NARROW_H
#define IK_SCALAR_NARROW_H

#include "core/dtype.h"
#include <math.h>
#include <string.h>

typedef struct narrow_format {
    int32_t mantissa_bits, least_exponent;
    uint32_t sign, largest, overflow, nan; /* codes; `overflow` is infinity where there is one */
} narrow_format;

static inline narrow_format narrow_format_of(ik_dtype dtype) {
    switch (dtype) {
    case IK_F8E4M3: return (narrow_format){3, -6, 0x80, 0x7e, 0x7e, 0x7f};
    case IK_F8E5M2: return (narrow_format){2, -14, 0x80, 0x7b, 0x7c, 0x7e};
    case IK_F16: return (narrow_format){10, -14, 0x8000, 0x7bff, 0x7c00, 0x7e00};
    default: return (narrow_format){7, -126, 0x8000, 0x7f7f, 0x7f80, 0x7fc0};
    }
}

static inline double power_of_two(int32_t exponent) {
    const uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

static inline float narrow_to_f32(ik_dtype dtype, uint32_t code) {
    const narrow_format format = narrow_format_of(dtype);
    const uint32_t magnitude = code & (format.sign - 1);
    if (magnitude > format.overflow)
        return NAN;
    const int32_t binade = (int32_t)ik_max((magnitude >> format.mantissa_bits) - 1L, 0);
    const uint32_t steps = magnitude - ((uint32_t)binade << format.mantissa_bits);
    const double spacing = power_of_two(format.least_exponent + binade - format.mantissa_bits);
    const float value = magnitude > format.largest ? INFINITY : (float)(steps * spacing);
    return code & format.sign ? -value : value;
}

/* Rounds once, to nearest even. Any NaN becomes the canonical one. */
static inline uint32_t narrow_from_f64(ik_dtype dtype, double x) {
    const narrow_format format = narrow_format_of(dtype);
    if (isnan(x))
        return format.nan;
    const uint32_t sign = signbit(x) ? format.sign : 0;
    if (fabs(x) >= 0x1p128)
        return sign | format.overflow;
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    const int32_t exponent =
        (int32_t)ik_max((int64_t)(bits >> 52 & 0x7ff) - 1023, format.least_exponent);
    const double steps = rint(fabs(x) * power_of_two(format.mantissa_bits - exponent));
    const uint32_t code =
        ((uint32_t)(exponent - format.least_exponent) << format.mantissa_bits) + (uint32_t)steps;
    return sign | (code > format.largest ? format.overflow : code);
}

#endif
