/* What the cases of <isokern/layer.h> share. The epilogue's terms are a case's last operands. */
#ifndef IK_CASES_GENERATORS_LAYER_H
#define IK_CASES_GENERATORS_LAYER_H

#include "cases/case.h"

/* Sometimes gives one input another dtype that the product allows, and widens out to suit. */
void ik_draw_mixed_dtypes(ik_case *c, ik_rng *rng);

/* Keeps out to the accumulators that packed weights have. */
void ik_fit_out_to_packed(ik_case *c);

/* Adds terms for an out of so many columns or channels. */
void ik_draw_layer(ik_case *c, ik_rng *rng, int64_t features);

/* Points into `tensors`. */
ik_layer_options ik_case_layer(const ik_case *c, const ik_tensor *tensors);

/* Frees the weights, and passes the status on. */
ik_status ik_done_with(ik_packed *weights, ik_status status);

#endif
