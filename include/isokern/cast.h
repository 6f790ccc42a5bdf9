/* Conversion between dtypes. */
#ifndef ISOKERN_CAST_H
#define ISOKERN_CAST_H

#include <isokern/context.h>
#include <isokern/tensor.h>

enum {
    /* An integer that the target integer dtype cannot hold is clamped, not wrapped. */
    IK_CAST_SATURATE_INTEGERS = 1,
    /* A float or complex result that would be infinite is the largest finite value of its sign. */
    IK_CAST_SATURATE_FLOATS = 2,
    /* The call fails with IK_INVALID_VALUE, and names the first such element, if one is not finite
     * (in either part) or lies outside the range of an integer target. The range applies before
     * truncation or saturation, so u8 refuses 255.5 and -0.5. */
    IK_CAST_CHECKED = 4
};

/* Converts x, which broadcasts, to out's dtype. Every pair of dtypes is supported.
 *
 *     to a float          rounds once, ties to even; overflows to infinity, but to +-448 in f8e4m3
 *     float to integer    truncates and saturates; NaN gives 0
 *     integer to integer  wraps
 *     to bool             1 if non-zero, which NaN is; either part of a complex number counts
 *     complex to real     takes the real part
 *
 * A cast to the same dtype keeps each element's bits. Any other gives the canonical NaN. */
IK_API ik_status ik_cast(const ik_context *ctx, const ik_tensor *out, const ik_tensor *x,
                         uint32_t flags);

/* NumPy's safe casting: whether `to` holds every value of `from`, except that 64-bit integers may
 * also go to f64 and c128. False for an unknown dtype. */
IK_API bool ik_can_convert(ik_dtype from, ik_dtype to);

#endif
