/* The steps from which drivers/cast_route.c builds a cast between any two dtypes. */
#ifndef IK_CORE_KERNELS_CAST_H
#define IK_CORE_KERNELS_CAST_H

#include "core/kernels/run.h"

/* The bit patterns that a checked cast accepts: 0 to `most`, and a range of negative ones. */
typedef struct ik_accepted_codes {
    uint64_t most, first_negative, last_negative;
} ik_accepted_codes;

/* The index of the first of n elements that is not accepted, or n. */
typedef int64_t ik_find_refused_kernel(const void *x, int64_t n, const ik_accepted_codes *accepted);

/* Rounding to odd drops low bits, and sets the last one kept if any was set. Rounding that result
 * to at least two bits fewer is the same as rounding the original (Boldo and Melquiond, 2008).
 * 13 bits serve every narrow float, and are few enough to be exact in f32 down to 2^-137, which
 * rounds to zero even in bf16. */
enum { IK_ODD_F32_BITS = 13 };

typedef struct ik_cast_kernels {
    /* [from][to], for these pairs; the others are NULL.
     *     any real to bool                      an integer to any integer, wrapping
     *     a narrow float to f32, and back       an integer of up to 32 bits to f32, and back
     *     f32 or an integer to f64, and back    a complex dtype to that of its parts, and back */
    ik_run_kernel *convert[IK_DTYPE_SLOTS][IK_DTYPE_SLOTS];

    /* [from]: f64 to f32, rounded to odd at IK_ODD_F32_BITS; u64 and i64 to f64, rounded to odd at
     * no fewer than 26 bits. Another rounding always follows. */
    ik_run_kernel *round_to_odd[IK_DTYPE_SLOTS];

    /* These keep the dtype, and `params` points to the cast's target dtype. `clamp` limits integers
     * to its range. `make_finite` turns its infinities into its largest values. */
    ik_run_kernel *clamp[IK_DTYPE_SLOTS];
    ik_run_kernel *make_finite[IK_SIZE_SLOTS];

    ik_find_refused_kernel *find_refused[IK_SIZE_SLOTS];
} ik_cast_kernels;

static inline uint64_t ik_sign_bit(ik_dtype dtype) {
    return (uint64_t)1 << (8 * ik_size_of(dtype) - 1);
}

/* The ends of an integer dtype's range. */
static inline uint64_t ik_most_integer(ik_dtype dtype) {
    return ik_sign_bit(dtype) - 1 + (ik_dtype_in(dtype, IK_SIGNED) ? 0 : ik_sign_bit(dtype));
}

static inline int64_t ik_least_integer(ik_dtype dtype) {
    return ik_dtype_in(dtype, IK_SIGNED) ? -(int64_t)ik_most_integer(dtype) - 1 : 0;
}

/* The bits of a float dtype's largest finite value. Infinity, if there is one, comes next. */
static inline uint64_t ik_largest_code(ik_dtype dtype) {
    const int32_t mantissa_bits = dtype == IK_F8E4M3 ? 0 : ik_dtypes[dtype].mantissa_bits;
    return ik_sign_bit(dtype) - ((uint64_t)1 << mantissa_bits) - 1;
}

#endif
