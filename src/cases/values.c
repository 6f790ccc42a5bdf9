#include "cases/values.h"

#include "scalar/narrow.h"

/* Values travel as the low bits of a word; a complex element is two values. */
static uint64_t get_bits(const void *values, int64_t size, int64_t i) {
    switch (size) {
    case 1: return ((const uint8_t *)values)[i];
    case 2: return ((const uint16_t *)values)[i];
    case 4: return ((const uint32_t *)values)[i];
    default: return ((const uint64_t *)values)[i];
    }
}

static void set_bits(void *values, int64_t size, int64_t i, uint64_t bits) {
    switch (size) {
    case 1: ((uint8_t *)values)[i] = (uint8_t)bits; break;
    case 2: ((uint16_t *)values)[i] = (uint16_t)bits; break;
    case 4: ((uint32_t *)values)[i] = (uint32_t)bits; break;
    default: ((uint64_t *)values)[i] = bits;
    }
}

static uint64_t encode(ik_dtype dtype, double value) {
    if (dtype == IK_F64)
        return get_bits(&value, sizeof value, 0);
    if (dtype == IK_F32)
        return get_bits(&(float){(float)value}, sizeof(float), 0);
    if (ik_dtype_in(dtype, IK_NARROW_FLOATS))
        return narrow_from_f64(dtype, value);
    return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

void ik_set_real(void *values, ik_dtype dtype, int64_t i, double value) {
    set_bits(values, ik_size_of(dtype), i, encode(dtype, value));
}

double ik_get_real(const void *values, ik_dtype dtype, int64_t i) {
    const uint64_t bits = get_bits(values, ik_size_of(dtype), i);
    const int64_t unused = 64 - 8 * ik_size_of(dtype);
    if (dtype == IK_F64 || dtype == IK_F32)
        return dtype == IK_F64 ? ((const double *)values)[i] : ((const float *)values)[i];
    if (ik_dtype_in(dtype, IK_NARROW_FLOATS))
        return narrow_to_f32(dtype, (uint32_t)bits);
    if (ik_dtype_in(dtype, IK_SIGNED))
        return (double)((int64_t)(bits << unused) >> unused);
    return dtype == IK_BOOL ? bits != 0 : (double)bits;
}

static void list_special_floats(uint64_t specials[IK_SPECIAL_VALUES], ik_dtype dtype) {
    const int32_t mantissa_bits = ik_dtypes[dtype].mantissa_bits;
    const uint64_t sign = (uint64_t)1 << (8 * ik_size_of(dtype) - 1);
    const uint64_t least_normal = (uint64_t)1 << mantissa_bits, infinity = sign - least_normal;
    const uint64_t signed_values[] = {
        0,
        1,
        least_normal - 1,
        least_normal,
        infinity - 1, /* the largest finite value */
        infinity,
        infinity + 1, /* a signalling NaN */
        sign - 1,     /* a quiet NaN with a full payload */
        encode(dtype, 0.5),
        encode(dtype, 1),
        encode(dtype, 1) - 1,
        encode(dtype, 2.5),
        encode(dtype, 88.75), /* where f32 exp overflows */
        encode(dtype, 255.5),
        encode(dtype, 0x1p31),
        encode(dtype, 0x1p63),
        encode(dtype, ldexp(1, mantissa_bits)) + 1, /* an odd integer with no fraction bits */
        encode(dtype, 0x1p-14),
    };
    _Static_assert(2 * IK_COUNT(signed_values) + 1 == IK_SPECIAL_VALUES, "one of each sign");
    for (int32_t i = 0; i < IK_SPECIAL_VALUES - 1; i++)
        specials[i] = signed_values[i / 2] | (i % 2 ? sign : 0);
    specials[IK_SPECIAL_VALUES - 1] = infinity | least_normal >> 1;
}

static void list_special_integers(uint64_t specials[IK_SPECIAL_VALUES], ik_dtype dtype) {
    const uint64_t sign = (uint64_t)1 << (8 * ik_size_of(dtype) - 1);
    const uint64_t signed_values[] = {
        1,    2,        3,        7,         127,        128,        255,
        256,  0x7fff,   0xffff,   0x1000001, 0x7fffffff, 0xffffffff, 0x20000000000001,
        sign, sign - 1, sign / 2, sign - 2,
    };
    _Static_assert(2 * IK_COUNT(signed_values) + 1 == IK_SPECIAL_VALUES, "one of each sign");
    for (int32_t i = 0; i < IK_SPECIAL_VALUES - 1; i++)
        specials[i] = i % 2 ? -signed_values[i / 2] : signed_values[i / 2];
    specials[IK_SPECIAL_VALUES - 1] = 0;
}

static uint64_t draw_typical(const ik_operand *operand, ik_dtype dtype, ik_rng *rng) {
    if (ik_dtype_in(dtype, IK_FLOATS))
        return encode(dtype, ik_rng_real(rng, operand->low, operand->high));
    if (dtype == IK_BOOL)
        return ik_rng_next(rng) & 1;
    const bool is_signed = ik_dtype_in(dtype, IK_SIGNED);
    const int64_t largest = INT64_MAX >> ik_max(63 + is_signed - 8 * ik_size_of(dtype), 0);
    const int64_t least = ik_max((int64_t)operand->low, is_signed ? -largest - 1 : 0);
    return ik_rng_between(rng, least, ik_max(least, ik_min((int64_t)operand->high, largest)));
}

void ik_fill_operand(ik_operand *operand, const ik_case_spec *spec, int32_t position, ik_rng *rng) {
    const ik_dtype dtype = ik_part_dtype(operand->dtype);
    const int64_t size = ik_size_of(dtype), count = ik_operand_bytes(operand) / size;
    const ik_distribution distribution = operand->tame ? IK_VALUES_TYPICAL : spec->distribution;
    uint64_t specials[IK_SPECIAL_VALUES];
    if (ik_dtype_in(dtype, IK_FLOATS))
        list_special_floats(specials, dtype);
    else
        list_special_integers(specials, dtype);

    if (!operand->values)
        operand->values = ik_must_allocate(ik_operand_bytes(operand));
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits;
        if (distribution == IK_VALUES_SPECIALS)
            bits = specials[(spec->seed % IK_SPECIAL_VALUES + i +
                             position * (i / IK_SPECIAL_VALUES + 1)) %
                            IK_SPECIAL_VALUES];
        else if (distribution != IK_VALUES_TYPICAL &&
                 ik_rng_one_in(rng, distribution == IK_VALUES_WILD ? 3 : count / 2 + 1))
            bits = specials[ik_rng_next(rng) % IK_SPECIAL_VALUES];
        else if (distribution == IK_VALUES_WILD && ik_rng_one_in(rng, 2))
            bits = ik_rng_next(rng);
        else
            bits = draw_typical(operand, dtype, rng);
        set_bits(operand->values, size, i, bits);
    }
}

void ik_repeat_along_constant_axes(ik_operand *operand) {
    const int64_t bytes = ik_operand_bytes(operand);
    char *values = operand->values;
    int64_t slice = ik_size_of(operand->dtype);
    for (int32_t axis = operand->shape.ndim - 1; axis >= 0 && bytes > 0; axis--) {
        const int64_t extent = operand->shape.extents[axis];
        if (operand->constant_axes >> axis & 1)
            for (int64_t i = 0; i < bytes / slice; i++)
                if (i % extent)
                    memcpy(values + i * slice, values + (i - 1) * slice, slice);
        slice *= extent;
    }
}
