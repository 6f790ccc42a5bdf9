/* The catalogue of ops. It drives validation, the differential tests, the digests, the fuzzer, the
 * benchmarks and the support table. */
#ifndef IK_CORE_CATALOGUE_H
#define IK_CORE_CATALOGUE_H

#include "core/dtype.h"
#include "core/error.h"

/* The public function that takes an op's number, if the op has none of its own. */
typedef enum ik_op_kind {
    IK_OWN_FUNCTION,
    IK_UNARY,
    IK_BINARY,
    IK_REDUCTION,
    IK_ARG_REDUCTION,
    IK_SCAN
} ik_op_kind;

/* The dtype of an elementwise op's output. */
typedef enum ik_result {
    IK_LIKE_INPUT,
    IK_REAL_PART, /* of a complex input */
    IK_TRUTH      /* bool or u8 */
} ik_result;

/* The library promotes nothing. This is how a binding that does treats bools and integers. */
typedef enum ik_promotion {
    IK_KEEP,
    IK_BOOL_TO_INTEGER,
    IK_BOOL_VIA_U8,       /* and back to bool */
    IK_TO_SMALLEST_FLOAT, /* that holds them, as in NumPy */
    IK_TO_F32,            /* as in PyTorch */
    IK_TO_F64
} ik_promotion;

typedef struct ik_op_info {
    const char *name;     /* unique in the catalogue */
    const char *function; /* the public entry point */
    ik_dtype_set dtypes;
    ik_dtype_set via_f32;     /* those that are widened to f32 one tile at a time */
    ik_dtype_set scalar_only; /* those with no vector form, and why */
    const char *scalar_reason;
    ik_dtype_set serial; /* those whose vector kernels may go an element at a time, and when */
    const char *serial_when;
    ik_op_kind kind;
    ik_result result;
    ik_promotion promotion;
    int32_t mirror;   /* 0, or the op whose kernels serve this one with the operands swapped */
    double low, high; /* the domain that typical inputs are drawn from; both 0 means [-4, 4] */
    double ulps;      /* the error bound in f32 and f64; 0 means exact or correctly rounded */
    bool ulps_of_one; /* the bound counts ULPs of 1 where the result is smaller */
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
    ik_attention_family, ik_pool_family, ik_random_family, ik_quantize_family, ik_rotary_family,
    ik_ggml_family;

static inline ik_status ik_find_op(const char *function, const ik_op_info **info,
                                   const ik_family *family, ik_op_kind kind, int32_t op) {
    if (op < 0 || op >= family->slots || family->ops[op].kind != kind)
        return IK_FAIL(function, IK_INVALID_ARGUMENT, "unknown op %d", op);
    *info = &family->ops[op];
    return IK_OK;
}

/* IK_UNSUPPORTED unless the op takes the dtype. */
static inline ik_status ik_check_supported(const char *function, const ik_op_info *info,
                                           ik_dtype dtype) {
    if (!ik_dtype_in(dtype, info->dtypes))
        return IK_FAIL(function, IK_UNSUPPORTED, "%s does not support %s", info->name,
                       ik_dtype_name(dtype));
    return IK_OK;
}

/* For IK_TRUTH, u8 will do too. */
static inline ik_dtype ik_result_dtype(const ik_op_info *info, ik_dtype input) {
    return info->result == IK_TRUTH       ? IK_BOOL
           : info->result == IK_REAL_PART ? ik_part_dtype(input)
                                          : input;
}

#endif
