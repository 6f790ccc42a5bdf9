/* From the views of an entry point to a product, by NumPy's rules for matmul. */
#ifndef IK_GEMM_DESCRIBE_H
#define IK_GEMM_DESCRIBE_H

#include "core/catalogue.h"
#include "gemm/gemm.h"

/* The rules of <isokern/matmul.h>. */
ik_status ik_check_product_dtypes(const char *function, const ik_op_info *op, const ik_view *out,
                                  const ik_view *a, const ik_view *b);

ik_status ik_product_shape(const char *function, ik_shape *out, const ik_view *a, const ik_view *b);

/* The shapes are valid, and c, unless it is NULL, has been broadcast to out. b starts as
 * strided, the formula as the bare product, and the batch is folded. */
void ik_describe_gemm(ik_gemm *gemm, const ik_view *out, const ik_view *a, const ik_view *b,
                      const ik_view *c);

#endif
