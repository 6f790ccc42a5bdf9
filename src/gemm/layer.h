/* Reading an ik_layer_options: the epilogue's terms, and queries. */
#ifndef IK_GEMM_LAYER_H
#define IK_GEMM_LAYER_H

#include "gemm/gemm.h"
#include <isokern/layer.h>

typedef struct ik_layer_terms {
    ik_layer_options options;
    ik_view bias, residual; /* valid if the options have them; the residual is broadcast to out */
    ik_formula formula;
} ik_layer_terms;

/* This comes first, because it may make the call a query. */
ik_status ik_read_layer(ik_call *call, ik_layer_terms *layer, const ik_layer_options *callers);

/* ik_view_input and ik_view_output, for a call that may be a query. */
ik_status ik_view_layer_input(const ik_call *call, ik_view *view, const ik_tensor *tensor,
                              const char *name);
ik_status ik_view_layer_output(const ik_call *call, ik_view *view, const ik_tensor *tensor);

/* Validates the terms for an out of so many columns or channels, and isolates them from it. */
ik_status ik_check_layer(ik_call *call, ik_layer_terms *layer, const ik_view *out,
                         int64_t features);

/* ik_describe_gemm, with the terms. */
void ik_describe_layer(ik_gemm *gemm, const ik_view *out, const ik_view *a, const ik_view *b,
                       const ik_layer_terms *layer);

#endif
