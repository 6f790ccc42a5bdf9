/* A product of small integers may be taken two steps of k at a time, since its order is free: each
 * pair of 16-bit values shares a 32-bit lane, and one instruction multiplies and adds both. */
#ifndef IK_GEMM_DOT_LANES_H
#define IK_GEMM_DOT_LANES_H

#include "gemm/gemm.h"

bool ik_gemm_suits_pairs(const ik_gemm *gemm);

/* The same product over half of k. It points at `gemm`. */
ik_gemm ik_gemm_in_pairs(const ik_gemm *gemm);

#endif
