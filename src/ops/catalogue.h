/* The catalogue of ops. It drives validation, the differential tests, the digests, the fuzzer, the
 * benchmarks and the support table. */
#ifndef IK_OPS_CATALOGUE_H
#define IK_OPS_CATALOGUE_H

#include "core/dtype.h"
#include <isokern/status.h>

typedef struct ik_op_info {
    const char *name;     /* unique in the catalogue */
    const char *function; /* the public entry point */
    ik_dtype_set dtypes;
    ik_dtype_set via_f32;     /* those that are widened to f32 one tile at a time */
    ik_dtype_set scalar_only; /* those with no vector form, and why */
    const char *scalar_reason;
    double low, high; /* the domain that typical inputs are drawn from; both 0 means [-4, 4] */
    double ulps;      /* the error bound in f32 and f64; 0 means exact or correctly rounded */
    float cost;       /* roughly, nanoseconds per element beyond moving it */
} ik_op_info;

/* `ops` is indexed by the op's number in its public enum. A gap has a NULL name. */
typedef struct ik_family {
    const char *name;
    const ik_op_info *ops;
    int32_t slots;
} ik_family;

extern const ik_family ik_elementwise_family, ik_cast_family, ik_layout_family, ik_indexing_family,
    ik_reduce_family, ik_normalize_family, ik_sort_family, ik_matmul_family, ik_conv_family,
    ik_pool_family, ik_random_family, ik_quantize_family;

/* Finds the op with a number in [first, end), or fails. */
ik_status ik_find_op(const char *function, const ik_op_info **info, const ik_family *family,
                     int32_t op, int32_t first, int32_t end);

/* IK_UNSUPPORTED unless the op takes the dtype. */
ik_status ik_check_supported(const char *function, const ik_op_info *info, ik_dtype dtype);

#endif
