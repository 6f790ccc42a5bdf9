/* The choice between oneDNN and the fixed-order kernels, for matmul and convolution:
 *
 *     ik_onednn_answer answer = {0};
 *     #if IK_WITH_ONEDNN
 *     if (ik_engine_offers(call->ctx, dtype, flops))
 *         IK_TRY(ik_onednn_matmul(call, &answer, &product));
 *     #endif
 *     IK_TRY(ik_engine_check(call, &answer, dtype, flops));
 *     if (!answer.served)
 *         IK_TRY(run_a_fixed_order_kernel(...));
 *     ik_engine_log(call, &answer, "that kernel's name", views, count); */
#ifndef IK_ONEDNN_ENGINE_H
#define IK_ONEDNN_ENGINE_H

#include "core/catalogue.h"
#include "core/view.h"
#include "onednn/answer.h"

/* a and b share a dtype that the op takes, and out has it or a larger one of the same kind. */
ik_status ik_check_product_dtypes(const char *function, const ik_op_info *op, const ik_view *out,
                                  const ik_view *a, const ik_view *b);

/* IK_ENGINE_FASTEST keeps smaller products, where oneDNN's microseconds per call would show. */
#define IK_ONEDNN_LEAST_FLOPS (2.0 * 128 * 128 * 128)

/* Whether to offer oneDNN a call whose inputs have this dtype. A call of no flops is never offered:
 * oneDNN mishandles empty tensors. */
bool ik_engine_offers(const ik_context *ctx, ik_dtype dtype, double flops);

/* IK_UNSUPPORTED if the context demands oneDNN and there is arithmetic left that it has not done.
 */
ik_status ik_engine_check(const ik_call *call, const ik_onednn_answer *answer, ik_dtype dtype,
                          double flops);

/* Prints the line of ISOKERN_VERBOSE, if that is set. `kernel` names the fixed-order path, and is
 * not read if oneDNN served. */
void ik_engine_log(const ik_call *call, const ik_onednn_answer *answer, const char *kernel,
                   const ik_view *const *views, int32_t count);

#endif
