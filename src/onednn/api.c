#include "onednn/api.h"

#include <stdlib.h>

static dnnl_data_type_t type_of(const ik_onednn_operand *operand) {
    switch (operand->dtype) {
    case IK_BF16: return dnnl_bf16;
    case IK_U8: return dnnl_u8;
    case IK_I8: return dnnl_s8;
    case IK_I32: return dnnl_s32;
    default: return dnnl_f32;
    }
}

/* Each of these values has the bits of the ISAs that it includes. */
bool ik_dnnl_sums_bytes_exactly(void) {
    const unsigned isa = dnnl_get_effective_cpu_isa(), vnni = dnnl_cpu_isa_avx512_core_vnni;
    return (isa & vnni) == vnni || isa == dnnl_cpu_isa_avx2_vnni;
}

#if DNNL_VERSION_MAJOR >= 3

dnnl_status_t ik_dnnl_layout_create(ik_dnnl_layout **layout, const ik_onednn_operand *operand,
                                    bool any) {
    *layout = NULL;
    if (any)
        return dnnl_memory_desc_create_with_tag(layout, operand->ndim, operand->extents,
                                                type_of(operand), dnnl_format_tag_any);
    return dnnl_memory_desc_create_with_strides(layout, operand->ndim, operand->extents,
                                                type_of(operand), operand->strides);
}

void ik_dnnl_layout_destroy(ik_dnnl_layout *layout) { dnnl_memory_desc_destroy(layout); }

static dnnl_status_t append_product(dnnl_post_ops_t post_ops, float alpha) {
    return dnnl_post_ops_append_eltwise(post_ops, dnnl_eltwise_linear, alpha, -0.0F);
}

static dnnl_status_t append_sum(dnnl_post_ops_t post_ops, float beta) {
    return dnnl_post_ops_append_sum(post_ops, beta, 0, dnnl_data_type_undef);
}

static dnnl_status_t describe_first(dnnl_primitive_desc_t *description, dnnl_engine_t engine,
                                    const ik_onednn_problem *problem,
                                    ik_dnnl_layout *const *layouts,
                                    const_dnnl_primitive_attr_t attributes) {
    const ik_dnnl_layout *src = layouts[IK_ONEDNN_SRC], *weights = layouts[IK_ONEDNN_WEIGHTS],
                         *bias = layouts[IK_ONEDNN_BIAS], *dst = layouts[IK_ONEDNN_DST];
    if (problem->kind == IK_ONEDNN_MATMUL)
        return dnnl_matmul_primitive_desc_create(description, engine, src, weights, bias, dst,
                                                 attributes);
    const bool plain = problem->kind == IK_ONEDNN_CONVOLUTION;
    return (plain ? dnnl_convolution_forward_primitive_desc_create
                  : dnnl_deconvolution_forward_primitive_desc_create)(
        description, engine, dnnl_forward_inference,
        plain ? dnnl_convolution_direct : dnnl_deconvolution_direct, src, weights, bias, dst,
        problem->strides, problem->gaps, problem->padding_before, problem->padding_after,
        attributes);
}

dnnl_status_t ik_dnnl_describe(dnnl_primitive_desc_t *description, dnnl_engine_t engine,
                               const ik_onednn_problem *problem, ik_dnnl_layout *const *layouts,
                               const_dnnl_primitive_attr_t attributes, int32_t skipped) {
    dnnl_status_t status = describe_first(description, engine, problem, layouts, attributes);
    for (int32_t i = 0; i < skipped && status == dnnl_success; i++)
        status = dnnl_primitive_desc_next_impl(*description);
    return status;
}

#else

dnnl_status_t ik_dnnl_layout_create(ik_dnnl_layout **layout, const ik_onednn_operand *operand,
                                    bool any) {
    *layout = malloc(sizeof **layout);
    if (!*layout)
        return dnnl_out_of_memory;
    if (any)
        return dnnl_memory_desc_init_by_tag(*layout, operand->ndim, operand->extents,
                                            type_of(operand), dnnl_format_tag_any);
    return dnnl_memory_desc_init_by_strides(*layout, operand->ndim, operand->extents,
                                            type_of(operand), operand->strides);
}

void ik_dnnl_layout_destroy(ik_dnnl_layout *layout) { free(layout); }

static dnnl_status_t append_product(dnnl_post_ops_t post_ops, float alpha) {
    return dnnl_post_ops_append_eltwise(post_ops, 1, dnnl_eltwise_linear, alpha, -0.0F);
}

static dnnl_status_t append_sum(dnnl_post_ops_t post_ops, float beta) {
    return dnnl_post_ops_append_sum(post_ops, beta);
}

dnnl_status_t ik_dnnl_describe(dnnl_primitive_desc_t *description, dnnl_engine_t engine,
                               const ik_onednn_problem *problem, ik_dnnl_layout *const *layouts,
                               const_dnnl_primitive_attr_t attributes, int32_t skipped) {
    const ik_dnnl_layout *src = layouts[IK_ONEDNN_SRC], *weights = layouts[IK_ONEDNN_WEIGHTS],
                         *bias = layouts[IK_ONEDNN_BIAS], *dst = layouts[IK_ONEDNN_DST];
    const bool plain = problem->kind == IK_ONEDNN_CONVOLUTION;
    union {
        dnnl_matmul_desc_t matmul;
        dnnl_convolution_desc_t convolution;
    } op;
    dnnl_status_t status = problem->kind == IK_ONEDNN_MATMUL
                               ? dnnl_matmul_desc_init(&op.matmul, src, weights, bias, dst)
                               : (plain ? dnnl_dilated_convolution_forward_desc_init
                                        : dnnl_dilated_deconvolution_forward_desc_init)(
                                     &op.convolution, dnnl_forward_inference,
                                     plain ? dnnl_convolution_direct : dnnl_deconvolution_direct,
                                     src, weights, bias, dst, problem->strides, problem->gaps,
                                     problem->padding_before, problem->padding_after);
    dnnl_primitive_desc_iterator_t choices = NULL;
    if (status == dnnl_success)
        status = dnnl_primitive_desc_iterator_create(&choices, &op, attributes, engine, NULL);
    for (int32_t i = 0; i < skipped && status == dnnl_success; i++)
        status = dnnl_primitive_desc_iterator_next(choices);
    if (status == dnnl_success && !(*description = dnnl_primitive_desc_iterator_fetch(choices)))
        status = dnnl_out_of_memory;
    dnnl_primitive_desc_iterator_destroy(choices);
    return status;
}

#endif

dnnl_status_t ik_dnnl_append_scaling(dnnl_post_ops_t post_ops, float alpha, float beta) {
    const dnnl_status_t status = alpha == 1 ? dnnl_success : append_product(post_ops, alpha);
    return status || beta == 0 ? status : append_sum(post_ops, beta);
}
