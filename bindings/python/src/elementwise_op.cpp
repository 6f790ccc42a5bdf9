#include "elementwise_op.h"

namespace {

using Output = ElementwiseOp::Output;
using Rule = ElementwiseOp::Rule;

constexpr std::pair<const char *, Output> OUTPUTS[] = {
    {"like_input", Output::like_input},
    {"real_part", Output::real_part},
    {"truth", Output::truth},
};

constexpr std::pair<const char *, Rule> RULES[] = {
    {"keep", {}},
    {"bool_to_integer", {Kind::integer}},
    {"bool_via_u8", {Kind::boolean, {}, true}},
    {"to_smallest_float", {Kind::floating}},
    {"to_f32", {Kind::boolean, IK_F32}},
    {"to_f64", {Kind::boolean, IK_F64}},
};

template <class Table> auto look_up(const Table &table, const std::string &word) {
    for (const auto &[name, value] : table)
        if (word == name)
            return value;
    fail(PyExc_ValueError, "the extension lacks the catalogue's rule \"%s\"", word.c_str());
}

} // namespace

ElementwiseOp::ElementwiseOp(int number, const std::string &result, const std::string &promotion,
                             std::string bool_error)
    : op(number), output(look_up(OUTPUTS, result)), rule(look_up(RULES, promotion)),
      refusal_of_bools(std::move(bool_error)) {}

ik_dtype ElementwiseOp::input_dtype(const Promotion &operands) const {
    const ik_dtype common = operands.dtype(rule.least);
    if (common == IK_BOOL && !refusal_of_bools.empty())
        fail(PyExc_TypeError, "%s", refusal_of_bools.c_str());
    return rule.for_integers && kind_of(common) < Kind::floating ? rule.for_integers : common;
}

ik_dtype ElementwiseOp::output_dtype(ik_dtype input) const {
    if (output == Output::real_part && kind_of(input) == Kind::complex)
        return input == IK_C64 ? IK_F32 : IK_F64;
    return output == Output::truth ? IK_BOOL : input;
}
