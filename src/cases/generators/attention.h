/* The operands of attention are out and perhaps logsumexp, or the three gradients and out's; then
 * q, k, v and perhaps the mask. */
#ifndef IK_CASES_GENERATORS_ATTENTION_H
#define IK_CASES_GENERATORS_ATTENTION_H

#include "cases/case.h"

/* The number of the operand q. */
int32_t ik_case_q(const ik_case *c);

/* Points into the case and the tensors. */
ik_attention_options ik_case_attention_options(const ik_case *c, const ik_tensor *tensors);

#endif
