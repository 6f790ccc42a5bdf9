/* Convolution on oneDNN. Defined only if IK_WITH_ONEDNN; onednn/engine.h shows how to call it. */
#ifndef IK_ONEDNN_CONV_H
#define IK_ONEDNN_CONV_H

#include "core/call.h"
#include "core/kernels/conv.h"
#include "onednn/answer.h"

/* Computes the convolution or declines, as `answer` tells. Declining is no failure. No operand is
 * empty, and no input overlaps the output. */
ik_status ik_onednn_conv(ik_call *call, ik_onednn_answer *answer, const ik_conv *conv,
                         double flops);

#endif
