/* Multiplication of c128. */
#ifndef IK_VECTOR_REDUCE_COMPLEX_PRODUCT_H
#define IK_VECTOR_REDUCE_COMPLEX_PRODUCT_H

#include "vector/transpose.h"

/* Each 16-byte segment is one complex number. */
IK_INLINE vf64 complex_product(vf64 a, vf64 b) {
    const vf64 real = (vf64)vec_zip_lower((vu8)a, (vu8)a, 8);
    const vf64 imaginary = (vf64)vec_zip_upper((vu8)a, (vu8)a, 8);
    const vf64 b_times_i = (vf64)vec_zip_lower(vec_zip_upper((vu8)-b, (vu8)-b, 8), (vu8)b, 8);
    return real * b + imaginary * b_times_i;
}

#endif
