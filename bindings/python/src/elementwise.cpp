// Elementwise ops. Their promotion is here rather than in Python, where it would cost more than a
// small call does.
#include "elementwise_op.h"
#include "ndarray.h"
#include "promotion.h"
#include "result.h"
#include <algorithm>
#include <cmath>
#include <nanobind/stl/string.h>

namespace {

using nb::handle;
using Op = const ElementwiseOp &;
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

nb::object unary(handle context, Op op, handle out, handle value, handle requested) {
    const ik_context *ctx = context_of(context);
    Operand x(value, PROMOTED);
    Promotion promotion;
    promotion.add(x);
    const ik_dtype dtype = chosen_dtype(requested, promotion, op.input_dtype(promotion));
    const bool via_u8 = op.computes_in_u8(dtype);
    x.convert(via_u8 ? IK_U8 : dtype, ctx);
    const Result result = broadcast_result(ctx, out, op.output_dtype(dtype), x);
    if (!via_u8)
        return result.compute_op(ik_unary, op.number(), x);
    run(ik_unary, ctx, static_cast<ik_unary_op>(op.number()), x, x); // on convert's copy
    return result.compute(ik_cast, x, 0);
}

nb::object binary(handle context, Op op, handle out, handle first, handle second,
                  handle requested) {
    const ik_context *ctx = context_of(context);
    Operand a(first, PROMOTED), b(second, PROMOTED);
    const Promotion promotion(a, b);
    const ik_dtype dtype = chosen_dtype(requested, promotion, op.input_dtype(promotion));
    a.convert(dtype, ctx);
    b.convert(dtype, ctx);
    return broadcast_result(ctx, out, op.output_dtype(dtype), a, b)
        .compute_op(ik_binary, op.number(), a, b);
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
nb::object compare(handle context, Op comparison, handle out, handle first, handle second) {
    const int op = comparison.number();
    const ik_context *ctx = context_of(context);
    Operand a(first, PROMOTED), b(second, PROMOTED);
    const ik_dtype dtype = comparison.input_dtype(Promotion(a, b));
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

nb::object affine(handle context, Op op, handle out, handle value, handle factor, handle term) {
    const ik_context *ctx = context_of(context);
    Operand x(value, PROMOTED), mul(factor, PROMOTED), add(term, PROMOTED);
    Promotion promotion(mul, add);
    promotion.add(x);
    const ik_dtype dtype = op.input_dtype(promotion);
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

nb::object elu(handle context, Op op, handle out, handle value, double alpha) {
    const ik_context *ctx = context_of(context);
    Operand x(value);
    Promotion promotion;
    promotion.add(x);
    x.convert(op.input_dtype(promotion), ctx);
    return broadcast_result(ctx, out, x->dtype, x).compute(ik_elu, x, alpha);
}

// As in NumPy, a Python int beyond the range of an integer x is no bound, on its own side.
bool is_bound(handle bound, const Operand &x, bool is_lower) {
    return !bound.is_none() &&
           !(Operand(bound, PROMOTED).overflows(x->dtype) && (bound < nb::int_(0)) == is_lower);
}

nb::object clamp(handle context, handle out, handle value, handle lower, handle upper) {
    const ik_context *ctx = context_of(context);
    Operand x(value);
    const bool has_low = is_bound(lower, x, true), has_high = is_bound(upper, x, false);
    Operand low = has_low ? Operand(lower, PROMOTED) : Operand();
    Operand high = has_high ? Operand(upper, PROMOTED) : Operand();
    Promotion promotion;
    for (const Operand *operand : {&x, &low, &high})
        if (*operand)
            promotion.add(*operand);
    for (Operand *operand : {&x, &low, &high})
        if (*operand)
            operand->convert(promotion.dtype(), ctx);
    return broadcast_result(ctx, out, x->dtype, x, has_low ? low : x, has_high ? high : x)
        .compute(ik_clamp, x, low, high);
}

nb::object cast(handle context, handle out, handle value, handle dtype, uint32_t flags) {
    const Operand x(value);
    return broadcast_result(context_of(context), out, dtype_from_numpy(dtype), x)
        .compute(ik_cast, x, flags);
}

} // namespace

void define_elementwise(nb::module_ &module) {
    nb::class_<ElementwiseOp>(module, "ElementwiseOp")
        .def(nb::init<int, const std::string &, const std::string &, std::string>())
        .def_prop_ro("number", &ElementwiseOp::number);
    define(module, "unary", unary);
    define(module, "binary", binary);
    define(module, "compare", compare);
    define(module, "where", where);
    define(module, "affine", affine);
    define(module, "elu", elu);
    define(module, "clamp", clamp);
    define(module, "cast", cast);
}
