/* Operands: out, x, then the weight and the bias that the flags name. The integer is the axis, and
 * the real is eps. A regular case has rows of at most about 8,192 elements. */
#include "cases/generators/normalize.h"

#include "core/kernels/normalize.h"

enum { HAS_WEIGHT = 1, HAS_BIAS = 2, LONGEST_REGULAR_ROW = 8193, USUAL_ROW = 1024 };

static const double epsilons[] = {1e-5, 0, 1e-300, 2.5};

static ik_shape add_rows(ik_case *c, ik_rng *rng) {
    const ik_case_spec *spec = &c->spec;
    const int64_t n = spec->size > LONGEST_REGULAR_ROW ? USUAL_ROW : ik_max(spec->size, 1);
    const ik_shape shape = spec->irregular ? ik_draw_shape(rng, spec->size, 1, true)
                                           : (ik_shape){2, {spec->size / n, n}};
    ik_case_add(c, IK_OUTPUT, spec->op.dtype, &shape);
    ik_case_add(c, IK_INPUT, spec->op.dtype, &shape);
    return shape;
}

static void draw_softmax(ik_case *c, ik_rng *rng) {
    const int32_t ndim = add_rows(c, rng).ndim;
    ik_case_add_integer(c, c->spec.irregular ? ik_rng_between(rng, -ndim, ndim - 1) : -1);
}

static void draw_norm(ik_case *c, ik_rng *rng) {
    const ik_shape shape = add_rows(c, rng), row = {1, {shape.extents[shape.ndim - 1]}};
    c->flags = HAS_WEIGHT | (c->spec.op.id == IK_LAYER_NORM_OP ? HAS_BIAS : 0);
    c->reals[0] = epsilons[0];
    if (c->spec.irregular) {
        c->flags = (uint32_t)ik_rng_between(rng, 0, HAS_WEIGHT | HAS_BIAS);
        c->reals[0] = epsilons[ik_rng_between(rng, 0, IK_COUNT(epsilons) - 1)];
    }
    for (int32_t k = 0; k < __builtin_popcount(c->flags); k++)
        ik_case_add(c, IK_INPUT, c->spec.op.dtype, &row);
}

/* Operands: x_grad, out, out_grad. */
static void draw_softmax_backward(ik_case *c, ik_rng *rng) {
    draw_softmax(c, rng);
    const bool is_log = c->spec.op.id == IK_LOG_SOFTMAX_BACKWARD_OP;
    c->operands[1].low = is_log ? -12 : 0;
    c->operands[1].high = is_log ? 0 : 1;
    ik_case_add(c, IK_INPUT, c->spec.op.dtype, &c->operands[0].shape);
}

void ik_case_add_norm(ik_case *c, ik_rng *rng, const ik_norm *norm) {
    const ik_dtype dtype = c->spec.op.dtype, wide = ik_f32_or_f64(dtype);
    const bool backward = c->spec.op.id == IK_NORMALIZE_BACKWARD_OP;
    const bool reads_statistics = backward || c->flags & IK_NORMALIZE_GIVEN_STATISTICS;
    const ik_role statistics = reads_statistics ? IK_INPUT : IK_OUTPUT;
    const ik_dtype_set fitting = wide == IK_F64 ? IK_FLOATS : IK_FLOATS & ~IK_SET(IK_F64);
    const struct {
        ik_role role;
        const ik_shape *shape;
        ik_dtype_set dtypes; /* or 0 for x's */
    } operands[] = {{IK_OUTPUT, &norm->x},
                    {IK_INPUT, &norm->x},
                    {statistics, &norm->statistics, IK_FLOATS},
                    {statistics, &norm->statistics, IK_FLOATS},
                    {IK_INPUT, &norm->weight, fitting},
                    {backward ? IK_OUTPUT : IK_INPUT, &norm->bias, backward ? IK_FLOATS : fitting},
                    {IK_OUTPUT, &norm->weight, IK_FLOATS},
                    {IK_INPUT, &norm->x}};
    for (int32_t k = 0; k <= (backward ? IK_NORM_OUT_GRAD : IK_NORM_BIAS); k++) {
        if (norm->absent >> k & 1 || (k == IK_NORM_MEAN && c->flags & IK_NORMALIZE_UNCENTRED))
            continue;
        const ik_dtype own = !operands[k].dtypes ? dtype
                             : c->spec.irregular && ik_rng_one_in(rng, 3)
                                 ? ik_draw_dtype(c, rng, operands[k].dtypes)
                                 : wide;
        ik_operand *operand = ik_case_add_optional(c, k, operands[k].role, own, operands[k].shape);
        operand->low = k == IK_NORM_SPREAD ? 0.25 : operand->low;
    }
}

/* Keeps some of x's extents. */
static ik_shape keep_axes(const ik_shape *x, uint64_t axes) {
    ik_shape shape = *x;
    for (int32_t axis = 0; axis < x->ndim; axis++)
        shape.extents[axis] = axes >> axis & 1 ? x->extents[axis] : 1;
    return shape;
}

static ik_norm irregular_norm(ik_case *c, ik_rng *rng) {
    ik_norm norm = {ik_draw_shape(rng, c->spec.size, 0, true)};
    const uint64_t kept = ik_rng_next(rng);
    norm.statistics = keep_axes(&norm.x, kept);
    /* As in batch norm, as in layer norm, or any other way. */
    const int64_t form = ik_rng_between(rng, 0, 2);
    norm.weight =
        form == 2 ? ik_draw_broadcast(rng, &norm.x) : keep_axes(&norm.x, form ? ~kept : kept);
    norm.bias = ik_rng_one_in(rng, 4) ? ik_draw_broadcast(rng, &norm.x) : norm.weight;
    for (int32_t k = IK_NORM_WEIGHT; k <= IK_NORM_WEIGHT_GRAD; k++)
        norm.absent |= (uint32_t)ik_rng_one_in(rng, 4) << k;
    if (c->spec.op.id == IK_NORMALIZE_BACKWARD_OP && ik_rng_one_in(rng, 6))
        norm.absent |= 1 << IK_NORM_OUT;
    c->flags = ik_rng_one_in(rng, 4) ? IK_NORMALIZE_GIVEN_STATISTICS : 0;
    c->flags |= ik_rng_one_in(rng, 4) ? IK_NORMALIZE_UNCENTRED : 0;
    if (c->spec.op.id == IK_NORMALIZE_OP && ik_rng_one_in(rng, 3))
        c->flags |= IK_NORMALIZE_WRITE_INVERSE_DEVIATION;
    c->reals[0] = epsilons[ik_rng_between(rng, 0, IK_COUNT(epsilons) - 1)];
    return norm;
}

/* A regular case is a batch norm, or for an odd seed a layer norm. */
static void draw_normalize(ik_case *c, ik_rng *rng) {
    const int64_t size = ik_max(c->spec.size, 1), n = size > LONGEST_REGULAR_ROW ? USUAL_ROW : size;
    const ik_shape x = {3, {2, size / n + 1, n}};
    const bool is_layer = c->spec.seed % 2;
    const ik_shape parameters = keep_axes(&x, is_layer ? 4 : 2);
    c->reals[0] = epsilons[0];
    const ik_norm norm =
        c->spec.irregular ? irregular_norm(c, rng)
                          : (ik_norm){x, keep_axes(&x, is_layer ? 3 : 2), parameters, parameters};
    ik_case_add_norm(c, rng, &norm);
}

static ik_status call_normalize(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const ik_tensor *o[IK_CASE_OPERANDS];
    for (int32_t k = 0; k < IK_CASE_OPERANDS; k++)
        o[k] = ik_case_optional(c, t, k);
    ik_normalize_options options = {sizeof options, o[IK_NORM_WEIGHT], NULL, c->reals[0], c->flags};
    if (c->spec.op.id == IK_NORMALIZE_BACKWARD_OP)
        return ik_normalize_backward(ctx, o[IK_NORM_OUT], o[IK_NORM_WEIGHT_GRAD], o[IK_NORM_BIAS],
                                     o[IK_NORM_OUT_GRAD], o[IK_NORM_X], o[IK_NORM_MEAN],
                                     o[IK_NORM_SPREAD], &options);
    options.bias = o[IK_NORM_BIAS];
    /* Spoiling the flags must not turn inputs into outputs. */
    if (c->operands[o[IK_NORM_SPREAD] - t].role == IK_INPUT)
        options.flags |= IK_NORMALIZE_GIVEN_STATISTICS;
    return ik_normalize(ctx, o[IK_NORM_OUT], o[IK_NORM_MEAN], o[IK_NORM_SPREAD], o[IK_NORM_X],
                        &options);
}

static ik_status call_softmax_backward(const ik_context *ctx, const ik_case *c,
                                       const ik_tensor *t) {
    return (c->spec.op.id == IK_SOFTMAX_BACKWARD_OP
                ? ik_softmax_backward
                : ik_log_softmax_backward)(ctx, &t[0], &t[2], &t[1], (int32_t)c->integers[0]);
}

static ik_status call_softmax(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return (c->spec.op.id == IK_SOFTMAX_OP ? ik_softmax : ik_log_softmax)(ctx, &t[0], &t[1],
                                                                          (int32_t)c->integers[0]);
}

static ik_status call_norm(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    const ik_tensor *weight = c->flags & HAS_WEIGHT ? &t[2] : NULL;
    const ik_tensor *bias = c->flags & HAS_BIAS ? &t[c->count - 1] : NULL;
    return (c->spec.op.id == IK_LAYER_NORM_OP ? ik_layer_norm : ik_rms_norm)(
        ctx, &t[0], &t[1], weight, bias, c->reals[0]);
}

const ik_generator ik_normalize_generators[] = {
    {"ik_softmax", draw_softmax, call_softmax},
    {"ik_log_softmax", draw_softmax, call_softmax},
    {"ik_layer_norm", draw_norm, call_norm},
    {"ik_rms_norm", draw_norm, call_norm},
    {"ik_softmax_backward", draw_softmax_backward, call_softmax_backward},
    {"ik_log_softmax_backward", draw_softmax_backward, call_softmax_backward},
    {"ik_normalize", draw_normalize, call_normalize},
    {"ik_normalize_backward", draw_normalize, call_normalize},
    {0},
};
