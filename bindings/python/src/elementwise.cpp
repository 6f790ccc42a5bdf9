// Elementwise ops. Their promotion is here rather than in Python, where it would cost more than a
// small call does.
#include "ndarray.h"
#include "promotion.h"
#include "result.h"
#include <algorithm>
#include <cmath>

namespace {

using nb::handle;
constexpr Operand::Role PROMOTED = Operand::promoted_input;

// A result of the inputs' broadcast shape, laid out like the first input that has that shape. As in
// NumPy, the inputs also broadcast to a larger `out`.
template <class... Inputs>
Result broadcast_result(const ik_context *ctx, handle out, ik_dtype dtype,
                        const Inputs &...inputs) {
    constexpr int32_t count = sizeof...(inputs);
    const Operand given = out.is_none() ? Operand() : Operand(out, Operand::output);
    const ik_tensor tensors[] = {inputs.get()..., given.get()};
    const ik_shape shape = shape_from(ik_broadcast_shape, given ? count + 1 : count, tensors);
    const ik_tensor *whole = std::find_if(tensors, tensors + count, [&](const ik_tensor &tensor) {
        return std::equal(shape.extents, shape.extents + shape.ndim, tensor.shape,
                          tensor.shape + tensor.ndim);
    });
    return {ctx, out, dtype, shape,
            whole < tensors + count && is_permuted(*whole) ? whole : nullptr};
}

// PyTorch's functions take integers to f32.
ik_dtype torch_float(ik_dtype dtype) { return kind_of(dtype) < Kind::floating ? IK_F32 : dtype; }

ik_dtype unary_dtype(int op, const Promotion &promotion) {
    switch (op) {
    case IK_EXP:
    case IK_EXPM1:
    case IK_LOG:
    case IK_LOG1P:
    case IK_SIN:
    case IK_COS:
    case IK_TANH:
    case IK_SQRT:
    case IK_ROUND_EVEN: return promotion.dtype(Kind::floating);
    case IK_RSQRT:
    case IK_ERF:
    case IK_ERFINV:
    case IK_SIGMOID:
    case IK_SILU:
    case IK_GELU:
    case IK_GELU_TANH: return torch_float(promotion.dtype());
    case IK_SQUARE:
    case IK_CONJ: return promotion.dtype(Kind::integer);
    default: return promotion.dtype();
    }
}

ik_dtype binary_dtype(int op, const Promotion &promotion) {
    const ik_dtype common = promotion.dtype();
    switch (op) {
    case IK_DIV: return kind_of(common) < Kind::floating ? IK_F64 : common;
    case IK_REMAINDER: return promotion.dtype(Kind::integer);
    case IK_LOGADDEXP: return promotion.dtype(Kind::floating);
    case IK_SUB:
        if (common == IK_BOOL)
            fail(PyExc_TypeError, "%s", "subtract does not take two bools: use not_equal");
        return common;
    default: return common;
    }
}

// `dtype` unless it is None.
ik_dtype chosen_dtype(handle dtype, const Promotion &promotion, ik_dtype otherwise) {
    if (dtype.is_none())
        return otherwise;
    const ik_dtype chosen = dtype_from_numpy(dtype);
    if (kind_of(promotion.dtype()) > kind_of(chosen))
        fail(PyExc_TypeError, "operands of %S cannot be computed in %S",
             numpy_dtype(promotion.dtype()).ptr(), numpy_dtype(chosen).ptr());
    return chosen;
}

nb::object unary(handle context, int op, handle out, handle value, handle requested) {
    const ik_context *ctx = context_of(context);
    Operand x(value, PROMOTED);
    Promotion promotion;
    promotion.add(x);
    ik_dtype dtype = chosen_dtype(requested, promotion, unary_dtype(op, promotion));
    x.convert(dtype, ctx);
    if (dtype == IK_BOOL && op >= IK_FLOOR && op <= IK_ROUND)
        op = IK_ABS; // which leaves a bool alone, as rounding does
    if (op == IK_ABS && kind_of(dtype) == Kind::complex)
        dtype = dtype == IK_C64 ? IK_F32 : IK_F64;
    return broadcast_result(ctx, out, dtype, x).compute_op(ik_unary, op, x);
}

nb::object binary(handle context, int op, handle out, handle first, handle second,
                  handle requested) {
    const ik_context *ctx = context_of(context);
    Operand a(first, PROMOTED), b(second, PROMOTED);
    const Promotion promotion(a, b);
    const ik_dtype dtype = chosen_dtype(requested, promotion, binary_dtype(op, promotion));
    a.convert(dtype, ctx);
    b.convert(dtype, ctx);
    return broadcast_result(ctx, out, dtype, a, b).compute_op(ik_binary, op, a, b);
}

nb::object where(handle context, handle out, handle mask, handle first, handle second) {
    const ik_context *ctx = context_of(context);
    Operand condition(mask), a(first, PROMOTED), b(second, PROMOTED);
    if (kind_of(condition->dtype) > Kind::integer)
        condition.convert(IK_BOOL, ctx);
    const ik_dtype dtype = Promotion(a, b).dtype();
    a.convert(dtype, ctx);
    b.convert(dtype, ctx);
    return broadcast_result(ctx, out, dtype, condition, a, b).compute(ik_where, condition, a, b);
}

nb::object compare_as(ik_dtype dtype, const ik_context *ctx, int op, handle out, handle first,
                      handle second) {
    const Operand a(first, dtype, ctx), b(second, dtype, ctx);
    return broadcast_result(ctx, out, IK_BOOL, a, b).compute_op(ik_binary, op, a, b);
}

// Integers compare exactly, even where no integer dtype holds both.
nb::object compare(handle context, int op, handle out, handle first, handle second) {
    const ik_context *ctx = context_of(context);
    Operand a(first, PROMOTED), b(second, PROMOTED);
    const ik_dtype dtype = Promotion(a, b).dtype();
    const auto beyond = [](handle number) {
        return nb::float_(number < nb::int_(0) ? -INFINITY : INFINITY);
    };
    if (a.overflows(dtype) && !b.overflows(dtype))
        return compare_as(IK_F64, ctx, op, out, beyond(first), second);
    if (b.overflows(dtype) && !a.overflows(dtype))
        return compare_as(IK_F64, ctx, op, out, first, beyond(second));
    if (dtype == IK_F64 && std::max(kind_of(a->dtype), kind_of(b->dtype)) == Kind::integer) {
        // Signed against u64. Rounding keeps an order, and where it makes a tie both fit u64.
        const handle none = nb::none();
        return where(context, out, compare_as(IK_F64, ctx, IK_EQ, none, first, second),
                     compare_as(IK_U64, ctx, op, none, first, second),
                     compare_as(IK_F64, ctx, op, none, first, second));
    }
    a.convert(dtype, ctx);
    b.convert(dtype, ctx);
    return broadcast_result(ctx, out, IK_BOOL, a, b).compute_op(ik_binary, op, a, b);
}

nb::object affine(handle context, handle out, handle value, handle factor, handle term) {
    const ik_context *ctx = context_of(context);
    Operand x(value, PROMOTED), mul(factor, PROMOTED), add(term, PROMOTED);
    Promotion promotion(mul, add);
    promotion.add(x);
    const ik_dtype dtype = promotion.dtype(Kind::integer);
    // The library computes a narrow float in f32, but takes mul and add in x's dtype.
    const bool widens = mul.is_rounded_by(dtype, ctx) || add.is_rounded_by(dtype, ctx);
    for (Operand *operand : {&x, &mul, &add})
        operand->convert(widens ? IK_F32 : dtype, ctx);
    const Result result = broadcast_result(ctx, out, dtype, x);
    if (!widens)
        return result.compute(ik_affine, x, mul, add);
    run(ik_affine, ctx, x, x, mul, add); // on the copy that convert made
    return result.compute(ik_cast, x, 0);
}

nb::object elu(handle context, handle out, handle value, double alpha) {
    const ik_context *ctx = context_of(context);
    Operand x(value);
    x.convert(torch_float(x->dtype), ctx);
    return broadcast_result(ctx, out, x->dtype, x).compute(ik_elu, x, alpha);
}

nb::object cast(handle context, handle out, handle value, handle dtype, uint32_t flags) {
    const Operand x(value);
    return broadcast_result(context_of(context), out, dtype_from_numpy(dtype), x)
        .compute(ik_cast, x, flags);
}

} // namespace

void define_elementwise(nb::module_ &module) {
    define(module, "unary", unary);
    define(module, "binary", binary);
    define(module, "compare", compare);
    define(module, "where", where);
    define(module, "affine", affine);
    define(module, "elu", elu);
    define(module, "cast", cast);
}
