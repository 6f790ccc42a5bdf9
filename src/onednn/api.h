/* One face for the parts of oneDNN's interface that changed between 2.x and 3.x. */
#ifndef IK_ONEDNN_API_H
#define IK_ONEDNN_API_H

#include "onednn/problem.h"
#include <oneapi/dnnl/dnnl.h>

/* A memory descriptor, which 3.x made opaque. */
#if DNNL_VERSION_MAJOR >= 3
typedef struct dnnl_memory_desc ik_dnnl_layout;
#else
typedef dnnl_memory_desc_t ik_dnnl_layout;
#endif

/* The operand's own layout or, if `any`, one for oneDNN to choose. Always free *layout. */
dnnl_status_t ik_dnnl_layout_create(ik_dnnl_layout **layout, const ik_onednn_operand *operand,
                                    bool any);
void ik_dnnl_layout_destroy(ik_dnnl_layout *layout);

/* Whether it uses VNNI or AMX, given the CPU and ONEDNN_MAX_CPU_ISA. Without them it saturates. */
bool ik_dnnl_sums_bytes_exactly(void);

/* Appends dst = alpha * dst + beta * (what dst held), leaving out the steps that do nothing. */
dnnl_status_t ik_dnnl_append_scaling(dnnl_post_ops_t post_ops, float alpha, float beta);

/* oneDNN's choice of implementation, after skipping its first few. `layouts` is indexed by role. */
dnnl_status_t ik_dnnl_describe(dnnl_primitive_desc_t *description, dnnl_engine_t engine,
                               const ik_onednn_problem *problem, ik_dnnl_layout *const *layouts,
                               const_dnnl_primitive_attr_t attributes, int32_t skipped);

#endif
