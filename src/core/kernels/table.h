/* The table of kernels for one ISA. Kernels never allocate, validate, start threads or fail. */
#ifndef IK_CORE_KERNELS_TABLE_H
#define IK_CORE_KERNELS_TABLE_H

#include "core/context.h"
#include "core/kernels/attention.h"
#include "core/kernels/cast.h"
#include "core/kernels/conv.h"
#include "core/kernels/elementwise.h"
#include "core/kernels/ggml.h"
#include "core/kernels/indexing.h"
#include "core/kernels/layout.h"
#include "core/kernels/matmul.h"
#include "core/kernels/normalize.h"
#include "core/kernels/pool.h"
#include "core/kernels/quantize.h"
#include "core/kernels/random.h"
#include "core/kernels/reduce.h"
#include "core/kernels/rotary.h"
#include "core/kernels/sort.h"

typedef struct ik_kernels {
    ik_elementwise_kernels elementwise;
    ik_cast_kernels cast;
    ik_layout_kernels layout;
    ik_indexing_kernels indexing;
    ik_reduce_kernels reduce;
    ik_normalize_kernels normalize;
    ik_sort_kernels sort;
    ik_rotary_kernels rotary;
    ik_matmul_kernels matmul;
    ik_conv_kernels conv;
    ik_attention_kernels attention;
    ik_pool_kernels pool;
    ik_random_kernels random;
    ik_quantize_kernels quantize;
    ik_ggml_kernels ggml;
} ik_kernels;

/* The kernel in a slot, such as cast.convert[from][to]. It tells a test's trace whether that is
 * the scalar one, so that no vector path can quietly fall back. */
#define IK_KERNEL(ctx, slot)                                                                  \
    (ik_trace((ctx), (ctx)->kernels->slot == (ctx)->reference_kernels->slot ? IK_RAN_SCALAR   \
                                                                            : IK_RAN_VECTOR), \
     (ctx)->kernels->slot)

#endif
