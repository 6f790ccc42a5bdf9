/* The bits of an element of the real type being compiled, and some codes of a float. */
#ifndef IK_CORE_FLOAT_CODES_H
#define IK_CORE_FLOAT_CODES_H

#include "core/kernels/element.h"

typedef IK_JOIN(ik_u, ELEMENT_BITS) element_code;

#define SIGN_CODE ((element_code)((element_code)1 << (ELEMENT_BITS - 1)))

#if IS_FLOAT
enum {
    FRACTION_f8e4m3 = 3,
    FRACTION_f8e5m2 = 2,
    FRACTION_f16 = 10,
    FRACTION_bf16 = 7,
    FRACTION_f32 = 23,
    FRACTION_f64 = 52
};

#define LEAST_NORMAL_CODE ((element_code)((element_code)1 << IK_JOIN(FRACTION_, ELEMENT)))
#define ONE_CODE ((element_code)(SIGN_CODE / 2 - LEAST_NORMAL_CODE))

/* The greatest magnitude that is not a NaN: infinity, where there is one. */
#define GREATEST_CODE ((element_code)(SIGN_CODE - (DTYPE == IK_F8E4M3 ? 2 : LEAST_NORMAL_CODE)))
#endif

#endif
