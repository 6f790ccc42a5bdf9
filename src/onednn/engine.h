/* The way in to oneDNN, for matmul and convolution. This header and engine.c need no oneDNN. An op
 * offers its call, runs a fixed-order kernel unless that was served, and logs what happened. */
#ifndef IK_ONEDNN_ENGINE_H
#define IK_ONEDNN_ENGINE_H

#include "core/kernels/conv.h"
#include "gemm/gemm.h"

/* What became of a call. */
typedef struct ik_onednn_answer {
    bool served;   /* if not, nothing has been written */
    char text[96]; /* the name of oneDNN's kernel, or why it declined; empty if it was not asked */
} ik_onednn_answer;

/* IK_ENGINE_FASTEST keeps smaller products, where oneDNN's microseconds per call would show. */
#define IK_ONEDNN_LEAST_FLOPS (2.0 * 128 * 128 * 128)
/* Of bytes, whose fixed-order kernels are four times as fast. */
#define IK_ONEDNN_LEAST_BYTE_OPS (2.0 * 256 * 256 * 256)

/* Each gives the call to oneDNN if the context's engine allows. Declining is no failure, unless the
 * context demands oneDNN. The operands are strided, and no input but c overlaps the output. */
ik_status ik_offer_gemm(ik_call *call, ik_onednn_answer *answer, const ik_gemm *gemm);
ik_status ik_offer_conv(ik_call *call, ik_onednn_answer *answer, const ik_conv *conv, double flops);

/* Prints the line of ISOKERN_VERBOSE, if that is set. `kernel` names the fixed-order path, and is
 * not read if oneDNN served. `answer` is NULL if it was not offered the call. */
void ik_engine_log(const ik_call *call, const ik_onednn_answer *answer, const char *kernel,
                   const ik_view *const *views, int32_t count);

#endif
