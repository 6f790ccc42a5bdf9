#include "formula.h"

#include <ATen/Parallel.h>
#include <ATen/TensorIterator.h>

namespace isokern {
namespace {

// The most elements that isokern takes on its path for small calls. A long formula's tiles still
// fit the L2 cache.
constexpr int64_t TILE = 1024;
constexpr int64_t TASK_ELEMENTS = 16384;     // the least that is worth a thread
constexpr int64_t CACHED_ELEMENTS = 1 << 18; // more are unlikely to be in cache
constexpr int64_t LINE_BYTES = 64;

enum class Kind : uint8_t { operand, constant, unary, binary, where, clamp };

struct Step {
    Kind kind;
    int32_t op;
    std::array<Expr, 3> inputs;
    Tensor operand;
    Scalar constant;
};

// Of the kernel that is running. Each follows its inputs.
thread_local std::vector<Step> recorded;

Expr add_step(Step step) {
    std::vector<Step> &all = recorded;
    all.push_back(std::move(step));
    Expr added;
    added.index = static_cast<int32_t>(all.size() - 1);
    return added;
}

bool is_comparison(const Step &step) {
    return step.kind == Kind::binary && step.op >= IK_EQ && step.op <= IK_GE;
}

using Inputs = std::array<const ik_tensor *, 3>;

ik_status run_step(const ik_context *ctx, const Step &step, const ik_tensor *result, Inputs x) {
    switch (step.kind) {
    case Kind::unary: return ik_unary(ctx, static_cast<ik_unary_op>(step.op), result, x[0]);
    case Kind::binary:
        return ik_binary(ctx, static_cast<ik_binary_op>(step.op), result, x[0], x[1]);
    case Kind::where: return ik_where(ctx, result, x[0], x[1], x[2]);
    default: return ik_clamp(ctx, result, x[0], x[1], x[2]);
    }
}

// The steps that one formula needs.
struct Program {
    struct Line {
        const Step *step;
        std::array<int32_t, 3> inputs; // earlier lines, or -1
    };

    // `result` is undefined if it has yet to be made.
    Program(const Tensor &result, ScalarType result_type, Expr formula)
        : tensors{out(result).tensor()}, type(at::toOpMathType(result_type)) {
        add(recorded, formula);
    }

    int32_t add(const std::vector<Step> &all, Expr x) {
        if (!x)
            return -1;
        const Step &step = all[x.index];
        const auto *found = std::ranges::find(lines, &step, &Line::step);
        if (found != lines.end())
            return static_cast<int32_t>(found - lines.begin());
        if (step.kind == Kind::operand) {
            tensors.push_back(in(step.operand).tensor());
            type = at::promoteTypes(type, step.operand.scalar_type());
        }
        lines.push_back(
            {&step,
             {add(all, step.inputs[0]), add(all, step.inputs[1]), add(all, step.inputs[2])}});
        return static_cast<int32_t>(lines.size() - 1);
    }

    c10::SmallVector<Line, 16> lines;
    c10::SmallVector<Tensor, 5> tensors; // the result, and then the operands
    ScalarType type;
};

// One thread's evaluation of rectangles, as a TensorIterator describes them.
class Evaluator {
  public:
    Evaluator(const ik_context *ctx, const Program &program)
        : ctx(ctx), program(program), dtype(dtype_of(program.type)), values(program.lines.size()) {
        const int64_t extent = std::min(TILE, program.tensors[0].numel());
        tile_bytes =
            at::divup(extent * static_cast<int64_t>(ik_dtype_size(dtype)), sizeof(CacheLine)) *
            sizeof(CacheLine);
        thread_local std::vector<CacheLine> memory;
        memory.resize(std::max(memory.size(), values.size() * tile_bytes / sizeof(CacheLine)));
        tiles = reinterpret_cast<char *>(memory.data());

        for (const Tensor &x : program.tensors)
            places.push_back({dtype_of(x.scalar_type()), x.element_size()});
        for (size_t i = 0; i < values.size(); i++) {
            const ik_tensor filled = {tiles + i * tile_bytes, dtype, 1, &extent};
            steps += program.lines[i].inputs[0] >= 0;
            if (program.lines[i].step->kind == Kind::constant)
                check(ik_fill(ctx, &filled, Number(program.lines[i].step->constant, program.type)));
        }
    }

    void operator()(char **data, const int64_t *bytes, int64_t columns, int64_t rows) {
        const size_t count = places.size();
        const int64_t width = std::min(columns, TILE), height = TILE / width;
        for (size_t i = 0; i < count; i++)
            places[i].strides = {bytes[count + i] / places[i].size, bytes[i] / places[i].size};
        for (int64_t row = 0; row < rows; row += height) {
            for (int64_t column = 0; column < columns; column += width) {
                shape = {std::min(height, rows - row), std::min(width, columns - column)};
                for (size_t i = 0; i < count; i++)
                    places[i].data = data[i] + row * bytes[count + i] + column * bytes[i];
                run_tile();
            }
        }
    }

  private:
    struct alignas(LINE_BYTES) CacheLine {
        char bytes[LINE_BYTES];
    };

    struct Place {
        ik_dtype dtype;
        int64_t size; // of an element
        char *data;
        std::array<int64_t, 2> strides;
    };

    ik_tensor view(const Place &x) const {
        return {x.data, x.dtype, 2, shape.data(), x.strides.data()};
    }

    // The hardware's prefetcher rests while steps work on tiles, so each step asks for its share of
    // the next tile. Unless it is inlined first, gcc drops a function that only prefetches.
    [[gnu::always_inline]] void prefetch(int64_t step) const {
        for (const Place &x : places) {
            const int64_t lines = x.strides[1] == 1 ? shape[1] * x.size / LINE_BYTES : 0;
            const auto start = reinterpret_cast<uintptr_t>(x.data); // the tensor may end before
            for (int64_t i = step; i < lines;
                 i += steps) // NOLINTNEXTLINE(performance-no-int-to-ptr)
                __builtin_prefetch(reinterpret_cast<void *>(start + (lines + i) * LINE_BYTES));
        }
    }

    void run_tile() {
        const bool looks_ahead = is_large && shape[1] == TILE;
        int64_t done = 0;
        const ik_tensor result = view(places[0]);
        const Place *operand = &places[1];
        for (size_t i = 0; i < values.size(); i++) {
            const auto &[step, inputs] = program.lines[i];
            values[i] = {tiles + i * tile_bytes, is_comparison(*step) ? IK_BOOL : dtype, 2,
                         shape.data()};
            if (step->kind == Kind::operand) {
                const ik_tensor x = view(*operand++);
                if (x.dtype == dtype)
                    values[i] = x;
                else
                    check(ik_cast(ctx, &values[i], &x, 0));
            } else if (step->kind != Kind::constant) {
                const bool is_result = i + 1 == values.size() && result.dtype == values[i].dtype;
                if (looks_ahead)
                    prefetch(done++);
                Inputs x;
                std::ranges::transform(inputs, x.begin(),
                                       [&](int32_t j) { return j < 0 ? nullptr : &values[j]; });
                check(run_step(ctx, *step, is_result ? &result : &values[i], x));
                if (is_result)
                    return;
            }
        }
        check(ik_cast(ctx, &result, &values.back(), 0));
    }

    const ik_context *ctx;
    const Program &program;
    const ik_dtype dtype;
    c10::SmallVector<ik_tensor, 16> values; // of each line
    c10::SmallVector<Place, 5> places;      // of each tensor
    char *tiles;                            // one for each line
    size_t tile_bytes;
    int64_t steps = 0; // the lines that compute
    const bool is_large = program.tensors[0].numel() > CACHED_ELEMENTS;
    std::array<int64_t, 2> shape{};
};

void run_with_iterator(Program &program, ScalarType result_type) {
    at::TensorIteratorConfig config;
    config.check_all_same_dtype(false).add_owned_output(program.tensors[0]);
    if (program.tensors[0].defined())
        config.resize_outputs(false);
    else
        config.declare_static_dtype_and_device(result_type, at::kCPU);
    for (size_t i = 1; i < program.tensors.size(); i++)
        config.add_const_input(program.tensors[i]);
    const at::TensorIterator iterator = config.build();
    program.tensors[0] = iterator.output();
    const ik_context *ctx = serial_context();
    parallel_ranges(iterator.numel(), TASK_ELEMENTS, [&](int64_t first, int64_t end) {
        Evaluator evaluator(ctx, program);
        iterator.serial_for_each(at::TensorIterator::loop2d_t(evaluator), {first, end});
    });
}

// Building an iterator would be most of the time of a tile or less.
bool ran_as_one_tile(const Program &program) {
    const Tensor &result = program.tensors[0];
    c10::SmallVector<char *, 5> data;
    c10::SmallVector<int64_t, 10> bytes;
    for (const Tensor &x : program.tensors) {
        if (x.sizes() != result.sizes() || !x.is_contiguous() || x.numel() == 0 || x.numel() > TILE)
            return false;
        data.push_back(static_cast<char *>(const_cast<void *>(x.const_data_ptr())));
        bytes.push_back(x.element_size());
    }
    bytes.resize(2 * data.size());
    Evaluator(serial_context(), program)(data.data(), bytes.data(), result.numel(), 1);
    return true;
}

// A single step on operands of the result's dtype is one call.
bool ran_whole(const Tensor &result, Expr formula) {
    const std::vector<Step> &all = recorded;
    const Step &step = all[formula.index];
    if (!step.inputs[0] || is_comparison(step))
        return false;
    const ScalarType type = result.scalar_type();
    Tensor operands[3];
    std::optional<Number> constants[3];
    for (size_t i = 0; i < step.inputs.size(); i++) {
        const Step *input = step.inputs[i] ? &all[step.inputs[i].index] : nullptr;
        if (input && input->kind == Kind::operand && input->operand.scalar_type() == type)
            operands[i] = input->operand;
        else if (input && input->kind == Kind::constant && type == wide(result))
            constants[i].emplace(input->constant, type);
        else if (input)
            return false;
    }
    const View views[] = {in(std::move(operands[0])), in(std::move(operands[1])),
                          in(std::move(operands[2]))};
    Inputs x;
    for (size_t i = 0; i < x.size(); i++)
        x[i] = constants[i] ? static_cast<const ik_tensor *>(*constants[i]) : views[i];
    check(run_step(context(), step, out(result), x));
    return true;
}

} // namespace

FormulaScope::~FormulaScope() { recorded.clear(); }

Expr::Expr(const Tensor &operand) {
    if (operand.defined())
        *this = add_step({.kind = Kind::operand, .operand = operand});
}

Expr::Expr(const Scalar &constant)
    : Expr(add_step({.kind = Kind::constant, .constant = constant})) {}
Expr::Expr(ik_unary_op op, Expr x) : Expr(add_step({Kind::unary, op, {x}})) {}
Expr::Expr(ik_binary_op op, Expr a, Expr b) : Expr(add_step({Kind::binary, op, {a, b}})) {}

constexpr decltype(where) where = [](Expr condition, Expr a, Expr b) {
    return add_step({Kind::where, 0, {condition, a, b}});
};
constexpr decltype(clamp) clamp = [](Expr x, Expr low, Expr high) {
    return add_step({Kind::clamp, 0, {x, low, high}});
};

void evaluate(const Tensor &result, Expr formula) {
    if (ran_whole(result, formula))
        return;
    Program program(result, result.scalar_type(), formula);
    if (!ran_as_one_tile(program))
        run_with_iterator(program, result.scalar_type());
}

Tensor evaluated(ScalarType type, Expr formula) {
    Program program({}, type, formula);
    run_with_iterator(program, type);
    return program.tensors[0];
}

} // namespace isokern
