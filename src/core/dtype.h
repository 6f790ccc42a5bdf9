/* Storage types, facts about each dtype, and sets of dtypes. */
#ifndef IK_CORE_DTYPE_H
#define IK_CORE_DTYPE_H

#include "platform/base.h"
#include <isokern/tensor.h>

typedef uint8_t ik_boolean, ik_u8, ik_f8e4m3, ik_f8e5m2;
typedef uint16_t ik_u16, ik_f16, ik_bf16;
typedef uint32_t ik_u32;
typedef uint64_t ik_u64;
typedef int8_t ik_i8;
typedef int16_t ik_i16;
typedef int32_t ik_i32;
typedef int64_t ik_i64;
typedef float ik_f32;
typedef double ik_f64;
typedef struct ik_c64 {
    float re, im;
} ik_c64;
typedef struct ik_c128 {
    double re, im;
} ik_c128;

/* Lengths of arrays indexed by dtype, and by log2 of an element's size. */
enum { IK_DTYPE_SLOTS = IK_C128 + 1, IK_SIZE_SLOTS = 5 };

typedef struct ik_dtype_info {
    const char *name;
    int32_t size, alignment;
    int32_t exponent_bits, mantissa_bits; /* of a float, or of a complex number's parts */
} ik_dtype_info;

extern const ik_dtype_info ik_dtypes[IK_DTYPE_SLOTS];

typedef uint32_t ik_dtype_set;

#define IK_SET(dtype) ((ik_dtype_set)1 << (dtype))
#define IK_UNSIGNED (IK_SET(IK_U8) | IK_SET(IK_U16) | IK_SET(IK_U32) | IK_SET(IK_U64))
#define IK_SIGNED (IK_SET(IK_I8) | IK_SET(IK_I16) | IK_SET(IK_I32) | IK_SET(IK_I64))
#define IK_INTEGERS (IK_UNSIGNED | IK_SIGNED)
#define IK_FLOAT8S (IK_SET(IK_F8E4M3) | IK_SET(IK_F8E5M2))
#define IK_NARROW_FLOATS (IK_FLOAT8S | IK_SET(IK_F16) | IK_SET(IK_BF16))
#define IK_FLOATS (IK_NARROW_FLOATS | IK_SET(IK_F32) | IK_SET(IK_F64))
#define IK_COMPLEX (IK_SET(IK_C64) | IK_SET(IK_C128))
#define IK_REALS (IK_INTEGERS | IK_FLOATS)
#define IK_ORDERED (IK_SET(IK_BOOL) | IK_REALS)
#define IK_NUMBERS (IK_REALS | IK_COMPLEX)
#define IK_ALL_DTYPES (IK_SET(IK_BOOL) | IK_NUMBERS)

static inline bool ik_dtype_known(ik_dtype dtype) { return dtype >= IK_BOOL && dtype <= IK_C128; }
static inline bool ik_dtype_in(ik_dtype dtype, ik_dtype_set set) { return set >> dtype & 1; }
static inline int64_t ik_size_of(ik_dtype dtype) { return ik_dtypes[dtype].size; }
static inline int32_t ik_size_slot(int64_t size) { return __builtin_ctzll(size); }

/* All integers, floats or complex numbers. */
static inline ik_dtype_set ik_kind_of(ik_dtype number) {
    return ik_dtype_in(number, IK_INTEGERS) ? IK_INTEGERS
           : ik_dtype_in(number, IK_FLOATS) ? IK_FLOATS
                                            : IK_COMPLEX;
}

static inline ik_dtype ik_unsigned_of_size(int64_t size) {
    return (ik_dtype)(IK_U8 + ik_size_slot(size));
}

/* The narrower of f32 and f64 that holds a real dtype's values, or comes closest. */
static inline ik_dtype ik_f32_or_f64(ik_dtype dtype) {
    return dtype == IK_F32 || ik_size_of(dtype) < 4 ? IK_F32 : IK_F64;
}

/* Whether a cast from one to the other changes no bit. */
static inline bool ik_same_bits(ik_dtype a, ik_dtype b) {
    const bool integers = ik_dtype_in(a, IK_INTEGERS) && ik_dtype_in(b, IK_INTEGERS);
    return a == b || (integers && ik_size_of(a) == ik_size_of(b));
}

static inline int32_t ik_exponent_bias(ik_dtype dtype) {
    return (1 << (ik_dtypes[dtype].exponent_bits - 1)) - 1;
}

/* The dtype of a complex number's parts; any other dtype is its own. */
static inline ik_dtype ik_part_dtype(ik_dtype dtype) {
    return dtype == IK_C64 ? IK_F32 : dtype == IK_C128 ? IK_F64 : dtype;
}

#endif
