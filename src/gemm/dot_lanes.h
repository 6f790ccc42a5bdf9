/* Producers that pack small integers for a microkernel with several steps of k in each lane. Their
 * state is the plan. */
#ifndef IK_GEMM_DOT_LANES_H
#define IK_GEMM_DOT_LANES_H

#include "gemm/gemm.h"

ik_gemm_producer ik_produce_lanes_of_a, ik_produce_lanes_of_b;

#endif
