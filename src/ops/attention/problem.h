/* A call of attention that has been validated. */
#ifndef IK_OPS_ATTENTION_PROBLEM_H
#define IK_OPS_ATTENTION_PROBLEM_H

#include "core/kernels/attention.h"
#include "core/view.h"

/* The output of the forward pass is the first result, and its logsumexp the second. Those of the
 * backward pass are the three gradients. */
enum { IK_Q, IK_K, IK_V, IK_MASK, IK_OUT_GRAD, IK_RESULT, IK_ATTENTION_OPERANDS = IK_RESULT + 3 };

typedef struct ik_attention_problem {
    const ik_context *ctx;
    ik_dtype dtype; /* of the accumulators */
    int64_t size;
    const ik_softmax_steps *steps;
    int64_t groups;      /* of heads, in all of the batch */
    ik_head_group first; /* without its operands */
    /* Each is [..., heads, rows, columns]. An absent one has no data. */
    ik_view views[IK_ATTENTION_OPERANDS];
} ik_attention_problem;

/* An operand's part in a group: a stack of its heads. */
ik_strided ik_group_part(const ik_attention_problem *p, int32_t operand, int64_t group);

ik_head_group ik_nth_group(const ik_attention_problem *p, int64_t group);

/* What one core takes for one product over all keys in reach, roughly. */
double ik_product_ns(const ik_attention_problem *p);

ik_status ik_attend(ik_call *call, const ik_attention_problem *p);
ik_status ik_differentiate_attention(ik_call *call, const ik_attention_problem *p);

#endif
