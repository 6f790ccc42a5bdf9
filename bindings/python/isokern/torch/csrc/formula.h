// Elementwise formulas, written with operators and run by ik_evaluate. So a formula of several
// steps reads its operands once, and rounds to a narrow float only at the end.
#pragma once

#include "tensors.h"

namespace isokern {

// A step of a formula. It lasts until the end of the kernel's FormulaScope.
class Expr {
  public:
    Expr() = default; // absent, as a bound may be
    Expr(Tensor operand) : Expr(Held(std::move(operand))) {}
    explicit Expr(Held operand);
    Expr(const Scalar &constant);
    Expr(double constant) : Expr(Scalar(constant)) {}
    Expr(ik_unary_op op, Expr x);
    Expr(ik_binary_op op, Expr a, Expr b);

    explicit operator bool() const { return index >= 0; }

    int32_t index = -1;
};

struct FormulaScope {
    ~FormulaScope();
};

// An op that needs temporaries goes in parts of about this size, so that they stay in cache.
constexpr int64_t PART_ELEMENTS = 1 << 16;

// Operands broadcast to `result`. Steps are in the widest of their dtypes and its, and at least
// f32.
void evaluate(const Tensor &result, Expr formula);

// Into a new tensor, laid out as PyTorch would lay out an op on the operands in their order.
Tensor evaluated(ScalarType type, Expr formula);

// The sum of a real formula's values, in f64. They are not rounded to a narrow float first.
Tensor total(Expr formula);

inline Expr operator-(Expr x) { return {IK_NEG, x}; }
inline Expr operator+(Expr a, Expr b) { return {IK_ADD, a, b}; }
inline Expr operator-(Expr a, Expr b) { return {IK_SUB, a, b}; }
inline Expr operator*(Expr a, Expr b) { return {IK_MUL, a, b}; }
inline Expr operator/(Expr a, Expr b) { return {IK_DIV, a, b}; }
inline Expr operator<(Expr a, Expr b) { return {IK_LT, a, b}; }
inline Expr operator>(Expr a, Expr b) { return {IK_GT, a, b}; }
inline Expr operator<=(Expr a, Expr b) { return {IK_LE, a, b}; }
inline Expr operator>=(Expr a, Expr b) { return {IK_GE, a, b}; }

// The formula of an op that isokern has.
constexpr auto unary(ik_unary_op op) {
    return [op](Expr x) { return Expr(op, x); };
}
constexpr auto binary(ik_binary_op op) {
    return [op](Expr a, Expr b) { return Expr(op, a, b); };
}

// These are objects, since a call with a tensor would otherwise find PyTorch's function.
constexpr auto abs = unary(IK_ABS), exp = unary(IK_EXP), log = unary(IK_LOG),
               log1p = unary(IK_LOG1P), rsqrt = unary(IK_RSQRT), sigmoid = unary(IK_SIGMOID),
               sqrt = unary(IK_SQRT), square = unary(IK_SQUARE);
constexpr auto equal = binary(IK_EQ);
extern Expr (*const where)(Expr condition, Expr a, Expr b);
extern Expr (*const lerp)(Expr a, Expr b, Expr weight);
extern Expr (*const clamp)(Expr x, Expr low, Expr high);

} // namespace isokern
