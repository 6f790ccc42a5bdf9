// Elementwise arithmetic and elementary functions.
#include "kernel.h"

namespace isokern {
namespace {

using namespace at::meta;

// The remainder of two magnitudes is exact.
Expr truncated_remainder(Expr a, Expr b) {
    const Expr size = abs(a), rest(IK_REMAINDER, size, abs(b));
    return where(equal(rest, size), a, where(a < 0.0, -rest, rest));
}

// Python's a // b. The floor of the rounded quotient would be one too large at 1 // 0.1.
Expr floor_quotient(Expr a, Expr b) {
    const Expr size = abs(a), divisor = abs(b), rest(IK_REMAINDER, size, divisor), zero = 0.0;
    const Expr whole(IK_ROUND, (size - rest) / divisor),
        signs = Expr(IK_SIGN, a) * Expr(IK_SIGN, b);
    return where(signs < zero, -((rest > zero) + whole), where(signs > zero, whole, a / b));
}

// PyTorch keeps a divisor of rank 0 in f32 beside narrow floats.
template <class Meta>
void divide(Call &call, const Tensor &a, const Tensor &b, std::string_view rounding) {
    auto iterator = prepare<Meta>(call);
    const ScalarType type = iterator.common_dtype();
    require(is_float(type) || (rounding.empty() && at::isComplexType(type)), "real floats");
    const Expr x = a.to(type), y = b.to(b.dim() ? type : at::toOpMathType(type));
    const bool rounds_twice = rounding == "trunc" && b.dim() && type != at::toOpMathType(type);
    const Expr quotient = rounds_twice ? Expr(evaluated(type, x / y)) : x / y;
    evaluate(iterator.output(), rounding == "floor"   ? floor_quotient(x, y)
                                : rounding == "trunc" ? Expr(IK_TRUNC, quotient)
                                                      : quotient);
    iterator.cast_outputs();
}

Expr power(Expr x, double exponent) {
    if (exponent == 2 || exponent == -2)
        return exponent > 0 ? square(x) : 1.0 / square(x);
    if (exponent == 0.5 || exponent == -0.5)
        return exponent > 0 ? sqrt(x) : rsqrt(x);
    if (exponent == 1 || exponent == -1)
        return exponent > 0 ? x : 1.0 / x;
    return exponent == 3 ? square(x) * x : Expr(IK_POW, x, exponent);
}

void serve_functions() {
    serve("cos", pointwise<structured_cos>(unary(IK_COS)));
    serve("erf", pointwise<structured_erf>(unary(IK_ERF)));
    serve("erfinv", pointwise<structured_erfinv>(unary(IK_ERFINV)));
    serve("exp", pointwise<structured_exp>(unary(IK_EXP)));
    serve("exp2", pointwise<structured_exp2>(unary(IK_EXP2)));
    serve("expm1", pointwise<structured_expm1>(unary(IK_EXPM1)));
    serve("log", pointwise<structured_log>(unary(IK_LOG)));
    serve("log10", pointwise<structured_log10>(unary(IK_LOG10)));
    serve("log1p", pointwise<structured_log1p>(unary(IK_LOG1P)));
    serve("log2", pointwise<structured_log2>(unary(IK_LOG2)));
    serve("logaddexp", pointwise<structured_logaddexp>(binary(IK_LOGADDEXP)));
    serve("rsqrt", pointwise<structured_rsqrt>(unary(IK_RSQRT)));
    serve("sin", pointwise<structured_sin>(unary(IK_SIN)));
    serve("sqrt", pointwise<structured_sqrt>(unary(IK_SQRT)));
    serve("xlogy.Tensor", pointwise<structured_xlogy_Tensor>([](Expr x, Expr y) {
              return where(equal(y, y), where(equal(x, 0.0), 0.0, x * log(y)), y);
          }));

    serve("pow.Tensor_Tensor", pointwise<structured_pow_Tensor_Tensor>(binary(IK_POW)));
    serve("pow.Tensor_Scalar", pointwise<structured_pow_Tensor_Scalar>(power));
    serve("pow.Scalar",
          structured<structured_pow_Scalar>([](const Results &y, double base, const Tensor &x) {
              require_floats({y[0]});
              const ScalarType type = y[0].scalar_type();
              evaluate(y[0], Expr(IK_POW, rounded(type, base), x.to(type)));
          }));
}

// PyTorch's choice between +0 and -0 depends on where in a tensor they are.
void serve_bounds() {
    const auto at_least = [](Expr x, Expr low) { return clamp(x, low, {}); };
    const auto at_most = [](Expr x, Expr high) { return clamp(x, {}, high); };
    serve("clamp", pointwise<structured_clamp>(clamp));
    serve("clamp.Tensor", pointwise<structured_clamp_Tensor>(clamp));
    serve("clamp_min", pointwise<structured_clamp_min>(at_least));
    serve("clamp_min.Tensor", pointwise<structured_clamp_min_Tensor>(at_least));
    serve("clamp_max", pointwise<structured_clamp_max>(at_most));
    serve("clamp_max.Tensor", pointwise<structured_clamp_max_Tensor>(at_most));
    serve("maximum", pointwise<structured_maximum>(binary(IK_MAXIMUM)));
    serve("minimum", pointwise<structured_minimum>(binary(IK_MINIMUM)));
}

} // namespace

void serve_arithmetic() {
    using enum Numbers;
    serve("add.Tensor", pointwise<structured_add_Tensor>(
                            [](Expr a, Expr b, Expr alpha) { return a + b * alpha; }, complex_too));
    serve("sub.Tensor", pointwise<structured_sub_Tensor>(
                            [](Expr a, Expr b, Expr alpha) { return a - b * alpha; }, complex_too));
    serve("mul.Tensor", pointwise<structured_mul_Tensor>(binary(IK_MUL), complex_too));
    serve("div.Tensor", pointwise<structured_div_Tensor>(binary(IK_DIV), complex_too));
    serve("div.Tensor_mode", with_call([](Call &call, const Tensor &a, const Tensor &b,
                                          std::optional<std::string_view> rounding) {
              divide<structured_div_Tensor_mode>(call, a, b, rounding.value_or(""));
          }));
    serve("floor_divide", with_call([](Call &call, const Tensor &a, const Tensor &b) {
              divide<Binary>(call, a, b, "floor");
          }));
    serve("remainder.Tensor", pointwise<structured_remainder_Tensor>(binary(IK_REMAINDER)));
    serve("fmod.Tensor", pointwise<structured_fmod_Tensor>(truncated_remainder));

    serve("addcmul",
          pointwise<structured_addcmul>(
              [](Expr x, Expr a, Expr b, Expr value) { return a * value * b + x; }, complex_too));
    serve("addcdiv",
          pointwise<structured_addcdiv>(
              [](Expr x, Expr a, Expr b, Expr value) { return a * value / b + x; }, complex_too));
    serve("lerp.Scalar", pointwise<structured_lerp_Scalar>(lerp));
    serve("lerp.Tensor", pointwise<structured_lerp_Tensor>(lerp));
    serve_functions();
    serve_bounds();
}

} // namespace isokern
