#ifndef IK_CASES_GENERATORS_MATMUL_H
#define IK_CASES_GENERATORS_MATMUL_H

#include "cases/case.h"

/* An output dtype for a matmul or convolution of `in`: often that, else a larger one. */
ik_dtype ik_draw_product_dtype(const ik_case *c, ik_rng *rng, ik_dtype in);

#endif
