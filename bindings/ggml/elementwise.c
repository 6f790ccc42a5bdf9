/* Ops on elements and on rows. */
#include "stream.h"

static bool has_one_float_type(const node *op) {
    return is_float(op) && op->src[0]->type == op->type &&
           (!op->src[1] || op->src[1]->type == op->type);
}

static bool is_f32(const node *op) { return op->src[0]->type == GGML_TYPE_F32; }

static ik_status compute_binary(stream *s, const node *op) {
    const ik_binary_op kind = op->op == GGML_OP_ADD   ? IK_ADD
                              : op->op == GGML_OP_SUB ? IK_SUB
                              : op->op == GGML_OP_MUL ? IK_MUL
                                                      : IK_DIV;
    const node *a = op->src[0], *b = op->src[1];
    for (int32_t axis = 0; axis < GGML_MAX_DIMS; axis++)
        if (b->ne[axis] != 1 && b->ne[axis] != a->ne[axis])
            return ik_binary(s->ctx, kind, TILED(op, b), TILED(a, b), TILED(b, b));
    return ik_binary(s->ctx, kind, VIEW(op), VIEW(a), VIEW(b));
}

const op_handler binary_handler = {has_one_float_type, compute_binary};

/* 0 for one that isokern lacks. */
static ik_unary_op unary_of(const node *op) {
    static const ik_unary_op of_ops[GGML_OP_COUNT] = {[GGML_OP_SQR] = IK_SQUARE,
                                                      [GGML_OP_SQRT] = IK_SQRT,
                                                      [GGML_OP_LOG] = IK_LOG,
                                                      [GGML_OP_SIN] = IK_SIN,
                                                      [GGML_OP_COS] = IK_COS};
    static const ik_unary_op of_unary[GGML_UNARY_OP_COUNT] = {[GGML_UNARY_OP_ABS] = IK_ABS,
                                                              [GGML_UNARY_OP_SGN] = IK_SIGN,
                                                              [GGML_UNARY_OP_NEG] = IK_NEG,
                                                              [GGML_UNARY_OP_TANH] = IK_TANH,
                                                              [GGML_UNARY_OP_RELU] = IK_RELU,
                                                              [GGML_UNARY_OP_SIGMOID] = IK_SIGMOID,
                                                              [GGML_UNARY_OP_GELU] = IK_GELU_TANH,
                                                              [GGML_UNARY_OP_SILU] = IK_SILU,
                                                              [GGML_UNARY_OP_HARDSWISH] =
                                                                  IK_HARDSWISH,
                                                              [GGML_UNARY_OP_EXP] = IK_EXP,
                                                              [GGML_UNARY_OP_EXPM1] = IK_EXPM1,
                                                              [GGML_UNARY_OP_GELU_ERF] = IK_GELU,
                                                              [GGML_UNARY_OP_FLOOR] = IK_FLOOR,
                                                              [GGML_UNARY_OP_CEIL] = IK_CEIL,
                                                              [GGML_UNARY_OP_ROUND] = IK_ROUND,
                                                              [GGML_UNARY_OP_TRUNC] = IK_TRUNC};
    return op->op == GGML_OP_UNARY ? of_unary[op->op_params[0]] : of_ops[op->op];
}

static bool supports_unary(const node *op) { return has_one_float_type(op) && unary_of(op); }

static ik_status compute_unary(stream *s, const node *op) {
    return ik_unary(s->ctx, unary_of(op), VIEW(op), VIEW(op->src[0]));
}

const op_handler unary_handler = {supports_unary, compute_unary};

static const ik_binary_op gated_ops[GGML_GLU_OP_COUNT] = {[GGML_GLU_OP_SWIGLU] = IK_SWIGLU,
                                                          [GGML_GLU_OP_GEGLU] = IK_GEGLU_TANH,
                                                          [GGML_GLU_OP_GEGLU_ERF] = IK_GEGLU};

static bool supports_gated(const node *op) {
    return has_one_float_type(op) && gated_ops[op->op_params[0]];
}

/* One operand holds both halves in each row, with the gate first unless they are swapped. */
static ik_status compute_gated(stream *s, const node *op) {
    view gate, up;
    view_inner(&gate, op->src[0], GGML_MAX_DIMS);
    view_inner(&up, op->src[1] ? op->src[1] : op->src[0], GGML_MAX_DIMS);
    if (!op->src[1]) {
        gate.shape[GGML_MAX_DIMS - 1] = up.shape[GGML_MAX_DIMS - 1] = op->ne[0];
        (op->op_params[1] ? &gate : &up)->tensor.data =
            (char *)op->src[0]->data + op->ne[0] * op->src[0]->nb[0];
    }
    return ik_binary(s->ctx, gated_ops[op->op_params[0]], VIEW(op), &gate.tensor, &up.tensor);
}

const op_handler gated_handler = {supports_gated, compute_gated};

static ik_status compute_scale(stream *s, const node *op) {
    return ik_affine(s->ctx, VIEW(op), VIEW(op->src[0]), IK_SCALAR(&op->op_params[0], IK_F32),
                     IK_SCALAR(&op->op_params[1], IK_F32));
}

const op_handler scale_handler = {is_f32, compute_scale};

static ik_status compute_clamp(stream *s, const node *op) {
    return ik_clamp(s->ctx, VIEW(op), VIEW(op->src[0]), IK_SCALAR(&op->op_params[0], IK_F32),
                    IK_SCALAR(&op->op_params[1], IK_F32));
}

const op_handler clamp_handler = {is_f32, compute_clamp};

static ik_status compute_fill(stream *s, const node *op) {
    return ik_cast(s->ctx, VIEW(op), IK_SCALAR(&op->op_params[0], IK_F32), 0);
}

const op_handler fill_handler = {is_float, compute_fill};

static ik_status compute_norm(stream *s, const node *op) {
    return (op->op == GGML_OP_NORM ? ik_layer_norm : ik_rms_norm)(
        s->ctx, VIEW(op), VIEW(op->src[0]), NULL, NULL, float_param(op, 0));
}

const op_handler norm_handler = {has_one_float_type, compute_norm};

static ik_status compute_row_sum(stream *s, const node *op) {
    return ik_reduce(s->ctx, op->op == GGML_OP_MEAN ? IK_MEAN : IK_SUM, VIEW(op), VIEW(op->src[0]),
                     1, &(int32_t){-1}, IK_REDUCE_KEEP_DIMS);
}

const op_handler row_sum_handler = {has_one_float_type, compute_row_sum};

static ik_status compute_argsort(stream *s, const node *op) {
    if (op->op == GGML_OP_TOP_K)
        return ik_top_k(s->ctx, NULL, VIEW(op), VIEW(op->src[0]), -1, 0);
    return (op->op_params[0] == GGML_SORT_ORDER_DESC ? ik_argsort_descending : ik_argsort)(
        s->ctx, VIEW(op), VIEW(op->src[0]), -1);
}

const op_handler argsort_handler = {is_f32, compute_argsort};
