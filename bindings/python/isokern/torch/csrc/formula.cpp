#include "formula.h"

#include <ATen/Parallel.h>
#include <ATen/TensorIterator.h>
#include <bit>

namespace isokern {
namespace {

constexpr int32_t OPERAND = 0; // in place of an op

struct Step {
    int32_t op;
    std::array<Expr, 3> inputs;
    Held operand;
    Scalar constant;
    int32_t value; // its number in the latest Program, or -1
};

// Of the kernel that is running. Each follows its inputs.
thread_local std::vector<Step> recorded;

// `fill` sets the step where it lies: loading one that was just written would stall.
Expr add_step(int32_t op, const auto &fill) {
    std::vector<Step> &all = recorded;
    Step &step = all.emplace_back();
    step.op = op;
    fill(step);
    Expr added;
    added.index = static_cast<int32_t>(all.size() - 1);
    return added;
}

Expr add_op(int32_t op, Expr a, Expr b = {}, Expr c = {}) {
    return add_step(op, [&](Step &step) { step.inputs = {a, b, c}; });
}

Tensor part_of(const Tensor &x, int64_t first, int64_t count) {
    return at::native::as_strided_tensorimpl(x, {count}, {1}, x.storage_offset() + first);
}

// A formula as ik_evaluate takes it.
class Program {
  public:
    Program(ScalarType result_type, Expr formula) : type(at::toOpMathType(result_type)) {
        find_operands(formula);
        if (operands.size() <= IK_MAX_FORMULA_INPUTS)
            value_of(formula);
    }

    bool is_runnable() const { return !steps.empty(); }

    bool is_flat() const {
        return std::ranges::all_of(operands, [&](const Tensor *x) {
            return x->is_contiguous() && x->sizes() == operands[0]->sizes();
        });
    }

    // With `first`, the result is the part of a flat formula that starts there.
    void run(const Tensor &result, std::optional<int64_t> first = {}) const {
        const auto operand = [&](size_t i) {
            return i >= operands.size() ? Held()
                   : first              ? Held(part_of(*operands[i], *first, result.numel()))
                                        : Held(*operands[i]);
        };
        const View views[] = {in(operand(0)), in(operand(1)), in(operand(2))};
        ik_tensor inputs[IK_MAX_FORMULA_INPUTS];
        for (size_t i = 0; i < operands.size(); i++)
            inputs[i] = *static_cast<const ik_tensor *>(views[i]);
        check(ik_evaluate(context(), out(result), static_cast<int32_t>(operands.size()), inputs,
                          static_cast<int32_t>(steps.size()), steps.data()));
    }

    ScalarType type;                              // of the steps
    c10::SmallVector<const Tensor *, 3> operands; // in their order

  private:
    void find_operands(Expr x) {
        Step &step = all[x.index];
        step.value = -1;
        if (step.op == OPERAND) {
            const auto *found = std::ranges::find_if(
                operands, [&](const Tensor *known) { return known->is_same(*step.operand); });
            step.value = static_cast<int32_t>(found - operands.begin());
            if (found == operands.end())
                operands.push_back(&*step.operand);
            type = at::promoteTypes(type, step.operand->scalar_type());
        }
        for (const Expr input : step.inputs)
            if (input)
                find_operands(input);
    }

    // A step is fastest straight after its first input.
    int32_t value_of(Expr x) {
        if (!x)
            return 0;
        Step &step = all[x.index];
        if (step.value >= 0)
            return step.value;
        const int32_t c = value_of(step.inputs[2]), b = value_of(step.inputs[1]),
                      a = value_of(step.inputs[0]);
        const auto constant = step.op == IK_STEP_CONSTANT ? step.constant.toComplexDouble() : 0;
        steps.emplace_back() = {step.op, {a, b, c}, constant.real(), constant.imag()};
        return step.value = static_cast<int32_t>(operands.size() + steps.size() - 1);
    }

    std::vector<Step> &all = recorded;
    c10::SmallVector<ik_step, IK_MAX_FORMULA_STEPS> steps;
};

// An op on operands of the result's dtype has a kernel of its own.
bool ran_as_one_op(const Tensor &result, Expr formula) {
    const std::vector<Step> &all = recorded;
    const Step &step = all[formula.index];
    if (!step.inputs[0] || step.inputs[2] || (step.op >= IK_EQ && step.op <= IK_GE))
        return false;
    for (const Expr x : step.inputs)
        if (x && (all[x.index].op != OPERAND ||
                  all[x.index].operand->scalar_type() != result.scalar_type()))
            return false;
    const auto input = [&](size_t i) { return in(*all[step.inputs[i].index].operand); };
    check(step.inputs[1]
              ? ik_binary(context(), static_cast<ik_binary_op>(step.op), out(result), input(0),
                          input(1))
              : ik_unary(context(), static_cast<ik_unary_op>(step.op), out(result), input(0)));
    return true;
}

// For a formula of too many operands: its first input that computes something becomes a tensor.
Expr shortened(Expr formula, ScalarType type) {
    const int32_t op = recorded[formula.index].op;
    std::array<Expr, 3> inputs = recorded[formula.index].inputs;
    Expr *input =
        std::ranges::find_if(inputs, [](Expr x) { return x && recorded[x.index].inputs[0]; });
    *input = evaluated(type, *input);
    return add_op(op, inputs[0], inputs[1], inputs[2]);
}

// It splits the elements where ik_reduce would, so the buffer's size changes no bit.
double total_in_parts(const Program &program, const Tensor &buffer, int64_t first, int64_t count) {
    if (count > buffer.numel()) {
        const auto half = static_cast<int64_t>(std::bit_floor<uint64_t>(count - 1));
        return total_in_parts(program, buffer, first, half) +
               total_in_parts(program, buffer, first + half, count - half);
    }
    const Tensor part = part_of(buffer, 0, count);
    program.run(part, first);
    return reduced_to_number(IK_SUM, part);
}

} // namespace

FormulaScope::~FormulaScope() { recorded.clear(); }

Expr::Expr(Held operand) {
    if (operand->defined())
        *this = add_step(OPERAND, [&](Step &step) { step.operand = std::move(operand); });
}

Expr::Expr(const Scalar &constant)
    : Expr(add_step(IK_STEP_CONSTANT, [&](Step &step) { step.constant = constant; })) {}
Expr::Expr(ik_unary_op op, Expr x) : Expr(add_op(op, x)) {}

// Most scale factors are left at their default of 1, and then take no step.
Expr::Expr(ik_binary_op op, Expr a, Expr b) {
    const Step &factor = recorded[b.index];
    const bool is_one = factor.op == IK_STEP_CONSTANT && factor.constant.equal(1);
    *this = is_one && (op == IK_MUL || op == IK_DIV) ? a : add_op(op, a, b);
}

constexpr decltype(where) where = [](Expr condition, Expr a, Expr b) {
    return add_op(IK_STEP_WHERE, condition, a, b);
};
constexpr decltype(lerp) lerp = [](Expr a, Expr b, Expr weight) {
    return add_op(IK_STEP_LERP, a, b, weight);
};
constexpr decltype(clamp) clamp = [](Expr x, Expr low, Expr high) {
    const Expr raised = low ? Expr(IK_MAXIMUM, x, low) : x;
    return high ? Expr(IK_MINIMUM, raised, high) : raised;
};

void evaluate(const Tensor &result, Expr formula) {
    const Step &last = recorded[formula.index];
    if (last.op == OPERAND)
        return check(ik_cast(context(), out(result), in(*last.operand), 0));
    if (ran_as_one_op(result, formula))
        return;
    const Program program(result.scalar_type(), formula);
    if (program.is_runnable())
        program.run(result);
    else
        evaluate(result, shortened(formula, program.type));
}

Tensor evaluated(ScalarType type, Expr formula) {
    at::TensorIteratorConfig config;
    config.check_all_same_dtype(false).add_owned_output({});
    config.declare_static_dtype_and_device(type, at::kCPU);
    const Program program(type, formula);
    for (const Tensor *x : program.operands)
        config.add_owned_const_input(*x);
    Tensor result = config.build().output();
    evaluate(result, formula);
    return result;
}

Tensor total(Expr formula) {
    const Program program(at::kFloat, formula);
    const int64_t count = program.operands[0]->numel(),
                  part = PART_ELEMENTS << std::bit_width<uint32_t>(at::get_num_threads());
    const double sum = count > part && program.is_runnable() && program.is_flat()
                           ? total_in_parts(program, empty({part}, program.type), 0, count)
                           : reduced_to_number(IK_SUM, evaluated(program.type, formula));
    Tensor y = empty({}, at::kDouble);
    *y.mutable_data_ptr<double>() = std::isnan(sum) ? NAN : sum; // whose sign is the CPU's
    return y;
}

} // namespace isokern
