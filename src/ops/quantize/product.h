/* A quantized matmul that has been validated, and the two ways to compute it. */
#ifndef IK_OPS_QUANTIZE_PRODUCT_H
#define IK_OPS_QUANTIZE_PRODUCT_H

#include "gemm/gemm.h"
#include "ops/quantize/weights.h"

typedef struct ik_quantized_product {
    ik_quantized q;
    bool transposed;
    int64_t m, n, k; /* at least 1 */
    ik_matrix out, x;
    /* Both walk the same items: one has the GEMM's operands, the other the weights' parts. */
    ik_loop batch, weights_batch;
} ik_quantized_product;

/* The groups that hold some columns of one row of an item's weights. The caller sets the
 * IK_WEIGHTS part, and is taken to go on to the next rows. */
static inline ik_weight_groups ik_groups_at(const ik_quantized *q, const ik_cursor *item,
                                            int64_t row, int64_t column, int64_t columns) {
    enum { ROWS_AHEAD = 2 };
    const ik_view *codes = &q->views[IK_CODES];
    const int32_t shift = __builtin_ctz(q->packing.group_size);
    const int64_t group = column >> shift, last = (column + columns - 1) >> shift;
    ik_weight_groups groups = {q->packing, last - group + 1};
    if (row + ROWS_AHEAD < codes->shape[codes->ndim - 2])
        groups.ahead = ROWS_AHEAD * codes->steps[codes->ndim - 2];
    for (int32_t part = IK_CODES; part <= IK_BIASES; part++) {
        const ik_view *view = &q->views[part];
        groups.steps[part] = ik_group_step(q, part);
        groups.data[part] = view->data + item->offsets[part] + row * view->steps[view->ndim - 2] +
                            group * groups.steps[part];
    }
    return groups;
}

/* Feeds the codes straight to the FMA chains. It takes any m, on any ISA. */
void ik_stream_product(const ik_context *ctx, const ik_quantized_product *p);

#endif
