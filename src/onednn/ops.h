/* Each computes the call on oneDNN or declines it. They are defined only if IK_WITH_ONEDNN. */
#ifndef IK_ONEDNN_OPS_H
#define IK_ONEDNN_OPS_H

#include "onednn/engine.h"

ik_status ik_onednn_matmul(ik_call *call, ik_onednn_answer *answer, const ik_gemm *gemm);
ik_status ik_onednn_conv(ik_call *call, ik_onednn_answer *answer, const ik_conv *conv,
                         double flops);

#endif
