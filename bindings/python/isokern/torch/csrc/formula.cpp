#include "formula.h"

#include <ATen/TensorIterator.h>

namespace isokern {

struct Expr::Step {
    enum class Kind : uint8_t { operand, constant, unary, binary, where, clamp };
    Kind kind;
    int32_t op = 0;
    std::array<Expr, 3> inputs{};
    Tensor operand{};
    Scalar constant{};
};

namespace {

using Step = Expr::Step;
using Kind = Step::Kind;
using Inputs = std::array<const ik_tensor *, 3>;

constexpr int64_t TILE = 1024;           // elements; a long formula's tiles still fit the L2 cache
constexpr int64_t TASK_ELEMENTS = 16384; // the least that is worth a thread

Expr make(Step step) {
    Expr made;
    made.step = std::make_shared<const Step>(std::move(step));
    return made;
}

bool is_leaf(const Step &step) { return step.kind == Kind::operand || step.kind == Kind::constant; }
bool is_comparison(const Step &step) {
    return step.kind == Kind::binary && step.op >= IK_EQ && step.op <= IK_GE;
}

ik_status run_step(const ik_context *ctx, const Step &step, const ik_tensor *result, Inputs x) {
    switch (step.kind) {
    case Kind::unary: return ik_unary(ctx, static_cast<ik_unary_op>(step.op), result, x[0]);
    case Kind::binary:
        return ik_binary(ctx, static_cast<ik_binary_op>(step.op), result, x[0], x[1]);
    case Kind::where: return ik_where(ctx, result, x[0], x[1], x[2]);
    case Kind::clamp: return ik_clamp(ctx, result, x[0], x[1], x[2]);
    default: return ik_cast(ctx, result, x[0], 0);
    }
}

// A formula's steps, each once and after its inputs.
class Program {
  public:
    struct Line {
        const Step *step;
        std::array<int32_t, 3> inputs; // earlier lines, or -1
    };

    Program(const Expr &formula, ScalarType result) : type(at::toOpMathType(result)) {
        add(formula);
    }

    at::TensorIterator iterate(const Tensor &result, ScalarType result_type) const {
        at::TensorIteratorConfig config;
        config.check_all_same_dtype(false)
            .resize_outputs(!result.defined())
            .add_owned_output(result);
        if (!result.defined())
            config.declare_static_dtype_and_device(result_type, at::kCPU);
        for (const Line &line : lines)
            if (line.step->kind == Kind::operand)
                config.add_owned_const_input(in(line.step->operand).tensor());
        return config.build();
    }

    std::vector<Line> lines;
    ScalarType type;

  private:
    int32_t add(const Expr &x) {
        if (!x.step)
            return -1;
        const auto found = std::ranges::find(lines, x.step.get(), &Line::step);
        if (found != lines.end())
            return static_cast<int32_t>(found - lines.begin());
        if (x.step->kind == Kind::operand)
            type = at::promoteTypes(type, x.step->operand.scalar_type());
        const auto &[a, b, c] = x.step->inputs;
        const Line line = {x.step.get(), {add(a), add(b), add(c)}};
        lines.push_back(line);
        return static_cast<int32_t>(lines.size() - 1);
    }
};

// One thread's evaluation of the rectangles that an iterator hands it.
class Evaluator {
  public:
    Evaluator(const ik_context *ctx, const Program &program, const at::TensorIterator &iterator)
        : ctx(ctx), program(program), iterator(iterator), dtype(dtype_of(program.type)),
          tile_bytes(std::min(TILE, iterator.numel()) * ik_dtype_size(dtype)),
          tiles(c10::GetCPUAllocator()->allocate(program.lines.size() * tile_bytes)),
          values(program.lines.size()), places(iterator.ntensors()) {
        for (size_t i = 0; i < values.size(); i++) {
            const Step &step = *program.lines[i].step;
            if (step.kind == Kind::constant) {
                values[i] = {tile(i), dtype};
                check(ik_copy(ctx, &values[i], Number(step.constant, program.type)));
            }
        }
    }

    void operator()(char **data, const int64_t *bytes, int64_t columns, int64_t rows) {
        const int64_t count = iterator.ntensors(), width = std::min(columns, TILE),
                      height = TILE / width;
        for (int64_t row = 0; row < rows; row += height) {
            for (int64_t column = 0; column < columns; column += width) {
                shape = {std::min(height, rows - row), std::min(width, columns - column)};
                for (int64_t i = 0; i < count; i++) {
                    const int64_t size = iterator.element_size(i);
                    places[i] = {data[i] + row * bytes[count + i] + column * bytes[i],
                                 {bytes[count + i] / size, bytes[i] / size}};
                }
                run_tile();
            }
        }
    }

  private:
    struct Place {
        char *data;
        std::array<int64_t, 2> strides;
    };

    char *tile(size_t line) const { return static_cast<char *>(tiles.get()) + line * tile_bytes; }

    // A single row has rank 1, and no strides if it is dense, which isokern checks most quickly.
    ik_tensor view(void *data, ik_dtype type, const int64_t *strides = nullptr) const {
        if (shape[0] > 1)
            return {data, type, 2, shape.data(), strides};
        return {data, type, 1, &shape[1], strides && strides[1] != 1 ? &strides[1] : nullptr};
    }

    ik_tensor operand(int32_t i) const {
        const ik_dtype type = dtype_of(iterator.dtype(i));
        if (i > 0 && places[i].strides == std::array<int64_t, 2>{})
            return {places[i].data, type};
        return view(places[i].data, type, places[i].strides.data());
    }

    void run_tile() {
        const ik_tensor result = operand(0);
        int32_t operands = 0;
        for (size_t i = 0; i < values.size(); i++) {
            const auto &[step, inputs] = program.lines[i];
            if (step->kind == Kind::constant)
                continue;
            values[i] = view(tile(i), is_comparison(*step) ? IK_BOOL : dtype);
            if (step->kind == Kind::operand) {
                const ik_tensor x = operand(++operands);
                if (x.dtype == dtype)
                    values[i] = x;
                else
                    check(ik_cast(ctx, &values[i], &x, 0));
                continue;
            }
            const bool is_result = i + 1 == values.size() && result.dtype == values[i].dtype;
            Inputs x;
            std::ranges::transform(inputs, x.begin(),
                                   [&](int32_t j) { return j < 0 ? nullptr : &values[j]; });
            check(run_step(ctx, *step, is_result ? &result : &values[i], x));
            if (is_result)
                return;
        }
        check(ik_cast(ctx, &result, &values.back(), 0));
    }

    const ik_context *ctx;
    const Program &program;
    const at::TensorIterator &iterator;
    const ik_dtype dtype;
    const size_t tile_bytes;
    const at::DataPtr tiles;
    std::vector<ik_tensor> values;
    std::vector<Place> places;
    std::array<int64_t, 2> shape{};
};

void run_tiles(const Program &program, const at::TensorIterator &iterator) {
    const ik_context *ctx = serial_context();
    parallel_ranges(iterator.numel(), TASK_ELEMENTS, [&](int64_t first, int64_t end) {
        Evaluator evaluator(ctx, program, iterator);
        iterator.serial_for_each(at::TensorIterator::loop2d_t(evaluator), {first, end});
    });
}

// A single step on operands of the result's dtype is one call.
bool ran_whole(const Tensor &result, const Step &step) {
    const ScalarType type = result.scalar_type();
    std::array<std::optional<View>, 3> operands;
    std::array<std::optional<Number>, 3> constants;
    Inputs x{};
    for (size_t i = 0; i < x.size(); i++) {
        const Step *input = step.inputs[i].step.get();
        if (input && input->kind == Kind::operand && input->operand.scalar_type() == type)
            x[i] = operands[i].emplace(input->operand, false);
        else if (input && input->kind == Kind::constant && type == wide(result))
            x[i] = constants[i].emplace(input->constant, type);
        else if (input)
            return false;
    }
    check(run_step(context(), step, out(result), x));
    return true;
}

} // namespace

Expr::Expr(const Tensor &operand) {
    if (operand.defined())
        *this = make({.kind = Kind::operand, .operand = operand});
}

Expr::Expr(const Scalar &constant) : Expr(make({.kind = Kind::constant, .constant = constant})) {}
Expr::Expr(ik_unary_op op, Expr x) : Expr(make({Kind::unary, op, {std::move(x)}})) {}
Expr::Expr(ik_binary_op op, Expr a, Expr b)
    : Expr(make({Kind::binary, op, {std::move(a), std::move(b)}})) {}

constexpr decltype(where) where = [](const Expr &condition, const Expr &a, const Expr &b) {
    return make({Kind::where, 0, {condition, a, b}});
};

constexpr decltype(clamp) clamp = [](const Expr &x, const Expr &low, const Expr &high) {
    return make({Kind::clamp, 0, {x, low, high}});
};

void evaluate(const Tensor &result, const Expr &formula) {
    if (!is_leaf(*formula.step) && !is_comparison(*formula.step) &&
        ran_whole(result, *formula.step))
        return;
    const Program program(formula, result.scalar_type());
    run_tiles(program, program.iterate(out(result).tensor(), result.scalar_type()));
}

Tensor evaluated(ScalarType type, const Expr &formula) {
    const Program program(formula, type);
    const at::TensorIterator iterator = program.iterate({}, type);
    run_tiles(program, iterator);
    return iterator.output();
}

} // namespace isokern
