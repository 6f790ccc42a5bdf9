#ifndef IK_OPS_MATMUL_LAYER_H
#define IK_OPS_MATMUL_LAYER_H

#include "gemm/packed.h"

/* A matmul with an epilogue. `packed` is NULL, or holds b's data. */
ik_status ik_multiply_layer(ik_call *call, const ik_tensor *out, const ik_tensor *a,
                            const ik_tensor *b, const ik_packed *packed,
                            const ik_layer_options *options);

#endif
