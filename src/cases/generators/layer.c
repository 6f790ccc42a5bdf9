/* The bias and the residual are optional operands. The reals are the activation and the flags. */
#include "cases/generators/layer.h"

#include "core/kernels/matmul.h"

enum { OUT, X, WEIGHTS };
enum { BIAS, RESIDUAL };
enum { ACTIVATION, FLAGS };

void ik_draw_mixed_dtypes(ik_case *c, ik_rng *rng) {
    const ik_dtype dtype = c->spec.op.dtype;
    const bool is_byte = dtype == IK_U8 || dtype == IK_I8;
    if (!c->spec.irregular || !(is_byte || ik_dtype_in(dtype, IK_NARROW_FLOATS)) ||
        ik_rng_one_in(rng, 2))
        return;
    c->operands[ik_rng_one_in(rng, 4) ? WEIGHTS : X].dtype = !is_byte         ? IK_F32
                                                             : dtype == IK_U8 ? IK_I8
                                                                              : IK_U8;
    c->operands[OUT].dtype = !is_byte ? IK_F32 : ik_rng_one_in(rng, 4) ? IK_I16 : IK_I32;
}

void ik_fit_out_to_packed(ik_case *c) {
    const ik_dtype weights = c->operands[WEIGHTS].dtype,
                   accumulator = ik_accumulator_dtype(weights);
    if (ik_accumulator_dtype(c->operands[OUT].dtype) != accumulator)
        c->operands[OUT].dtype =
            ik_size_of(weights) < ik_size_of(accumulator) ? accumulator : weights;
}

static void add_term(ik_case *c, ik_rng *rng, int32_t term, const ik_shape *shape) {
    const ik_dtype out = c->operands[OUT].dtype;
    ik_dtype dtype = out;
    if (c->spec.irregular && ik_rng_one_in(rng, 3))
        do
            dtype = ik_draw_dtype(c, rng, ik_kind_of(out));
        while (ik_size_of(dtype) > ik_size_of(ik_accumulator_dtype(out)));
    ik_case_add_optional(c, term, IK_INPUT, dtype, shape);
}

void ik_draw_layer(ik_case *c, ik_rng *rng, int64_t features) {
    static const ik_unary_op activations[] = {IK_RELU, IK_GELU, IK_SILU, IK_HARDSWISH, IK_TANH};
    const bool irregular = c->spec.irregular;
    const ik_operand *out = &c->operands[OUT];
    if (!irregular || ik_rng_one_in(rng, 2))
        add_term(c, rng, BIAS, &(ik_shape){1, {features}});
    if (irregular && ik_rng_one_in(rng, 2)) {
        const ik_shape shape = ik_draw_broadcast(rng, &out->shape);
        add_term(c, rng, RESIDUAL, &shape);
    }
    if (ik_dtype_in(out->dtype, IK_FLOATS) && (!irregular || ik_rng_one_in(rng, 2)))
        c->reals[ACTIVATION] =
            activations[irregular ? ik_rng_between(rng, 0, IK_COUNT(activations) - 1) : 0];
    c->reals[FLAGS] = irregular && ik_rng_one_in(rng, 2) ? IK_LAYER_RESIDUAL_FIRST : 0;
}

ik_layer_options ik_case_layer(const ik_case *c, const ik_tensor *tensors) {
    return (ik_layer_options){.size = sizeof(ik_layer_options),
                              .bias = ik_case_optional(c, tensors, BIAS),
                              .residual = ik_case_optional(c, tensors, RESIDUAL),
                              .activation = (ik_unary_op)c->reals[ACTIVATION],
                              .flags = (uint32_t)c->reals[FLAGS],
                              .query = c->query};
}

ik_status ik_done_with(ik_packed *weights, ik_status status) {
    ik_packed_destroy(weights);
    return status;
}
