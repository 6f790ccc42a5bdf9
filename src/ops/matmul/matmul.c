/* The entry points of matmul and addmm. */
#include "dispatch/entry.h"
#include "drivers/cast_route.h"
#include "drivers/copy.h"
#include "gemm/describe.h"
#include "onednn/engine.h"

typedef struct operands {
    ik_view out, a, b, c;
} operands;

static ik_status read_operands(const char *function, int32_t op, operands *o, const ik_tensor *out,
                               const ik_tensor *a, const ik_tensor *b) {
    IK_TRY(ik_view_output(function, &o->out, out, "out"));
    IK_TRY(ik_view_input(function, &o->a, a, "a"));
    IK_TRY(ik_view_input(function, &o->b, b, "b"));
    IK_TRY(ik_check_product_dtypes(function, &ik_matmul_family.ops[op], &o->out, &o->a, &o->b));
    ik_shape shape;
    IK_TRY(ik_product_shape(function, &shape, &o->a, &o->b));
    return ik_check_shape(function, &o->out, shape.ndim, shape.extents);
}

static ik_status compute(ik_call *call, operands *o, bool adds_c, ik_formula formula) {
    if (o->out.count == 0)
        return IK_OK;
    IK_TRY(ik_isolate(call, &o->a, &o->out));
    IK_TRY(ik_isolate(call, &o->b, &o->out));
    if (adds_c)
        IK_TRY(ik_isolate_unless_in_place(call, &o->c, &o->out));
    ik_gemm gemm;
    ik_describe_gemm(&gemm, &o->out, &o->a, &o->b, adds_c ? &o->c : NULL);
    gemm.args.formula = formula;

    ik_onednn_answer answer;
    const char *path = NULL;
    IK_TRY(ik_offer_gemm(call, &answer, &gemm));
    if (!answer.served)
        IK_TRY(ik_compute_gemm(call, &gemm, &path));
    ik_engine_log(call, &answer, path, (const ik_view *[]){&o->out, &o->a, &o->b}, 3);
    return IK_OK;
}

typedef struct factor {
    ik_c128 bits; /* in ik_factor_dtype; a copy, since the output may overwrite the original */
    bool is_one, is_zero;
} factor;

static ik_status read_factor(const ik_call *call, factor *f, const ik_tensor *tensor,
                             const char *name, ik_dtype out) {
    *f = (factor){.is_one = true};
    if (!tensor)
        return IK_OK;
    ik_view view;
    IK_TRY(ik_view_input(call->name, &view, tensor, name));
    const ik_dtype wide = ik_factor_dtype(out);
    if (!ik_same_bits(view.dtype, wide))
        IK_TRY(ik_check_dtype(call->name, &view, out));
    IK_TRY(ik_check_shape(call->name, &view, 0, NULL));
    ik_c128 value;
    ik_cast_one(call->ctx, wide, &f->bits, view.dtype, view.data);
    ik_cast_one(call->ctx, IK_C128, &value, view.dtype, view.data);
    f->is_one = value.re == 1 && value.im == 0;
    f->is_zero = value.re == 0 && value.im == 0;
    return IK_OK;
}

static ik_status addmm(ik_call *call, const ik_tensor *out, const ik_tensor *a, const ik_tensor *b,
                       const ik_tensor *c, const ik_tensor *alpha, const ik_tensor *beta,
                       uint32_t flags) {
    operands o;
    factor of_product, of_c;
    IK_TRY(ik_check_flags(call->name, flags, IK_MATMUL_CONJUGATE_A | IK_MATMUL_CONJUGATE_B));
    IK_TRY(read_operands(call->name, IK_OP_ADDMM, &o, out, a, b));
    IK_TRY(read_factor(call, &of_product, alpha, "alpha", out->dtype));
    IK_TRY(read_factor(call, &of_c, beta, "beta", out->dtype));
    if (!c && !of_c.is_zero)
        return IK_FAIL(call->name, IK_INVALID_ARGUMENT,
                       "c is NULL, which needs a beta of 0, but beta is %s",
                       beta ? "not 0" : "NULL, which stands for 1");
    if (c) {
        IK_TRY(ik_view_input(call->name, &o.c, c, "c"));
        IK_TRY(ik_check_same_dtype(call->name, &o.out, &o.c));
        IK_TRY(ik_view_broadcast(call->name, &o.c, &o.out));
    }
    return compute(call, &o, !of_c.is_zero,
                   (ik_formula){.alpha = of_product.is_one ? NULL : &of_product.bits,
                                .beta = of_c.is_one ? NULL : &of_c.bits,
                                .flags = flags});
}

static ik_status matmul(ik_call *call, const ik_tensor *out, const ik_tensor *a,
                        const ik_tensor *b) {
    operands o;
    IK_TRY(read_operands(call->name, IK_OP_MATMUL, &o, out, a, b));
    return compute(call, &o, false, (ik_formula){0});
}

ik_status ik_matmul(const ik_context *ctx, const ik_tensor *out, const ik_tensor *a,
                    const ik_tensor *b) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, matmul(&call, out, a, b));
}

ik_status ik_addmm(const ik_context *ctx, const ik_tensor *out, const ik_tensor *a,
                   const ik_tensor *b, const ik_tensor *c, const ik_tensor *alpha,
                   const ik_tensor *beta, uint32_t flags) {
    ik_call call;
    IK_TRY(ik_call_begin(&call, ctx, __func__));
    return ik_call_end(&call, addmm(&call, out, a, b, c, alpha, beta, flags));
}

ik_status ik_matmul_shape(ik_shape *out, const ik_tensor *a, const ik_tensor *b) {
    ik_view left, right;
    ik_shape shape;
    IK_TRY(ik_check_pointer(__func__, out, "out"));
    IK_TRY(ik_view_shape(__func__, &left, a, "a"));
    IK_TRY(ik_view_shape(__func__, &right, b, "b"));
    IK_TRY(ik_product_shape(__func__, &shape, &left, &right));
    *out = shape;
    return IK_OK;
}
