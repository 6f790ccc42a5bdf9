/* Matmul on oneDNN. Defined only if IK_WITH_ONEDNN; onednn/engine.h shows how to call it. */
#ifndef IK_ONEDNN_MATMUL_H
#define IK_ONEDNN_MATMUL_H

#include "core/view.h"
#include "onednn/answer.h"

/* out [..., m, n] = alpha * a [..., m, k] @ b [..., k, n] + beta * c. The shapes are valid, and
 * none is empty. a, b and c may have a lower rank than out, or be broadcast already. No input
 * overlaps out, except that c may be exactly out. */
typedef struct ik_onednn_product {
    const ik_view *out, *a, *b;
    const ik_view *c; /* not read if beta is 0 */
    float alpha, beta;
} ik_onednn_product;

/* Computes the product or declines, as `answer` tells. Declining is no failure. */
ik_status ik_onednn_matmul(ik_call *call, ik_onednn_answer *answer,
                           const ik_onednn_product *product);

#endif
