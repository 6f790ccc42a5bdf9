// Seeded draws and ranges. PyTorch's generator supplies uniform numbers in [0, 1), which are exact,
// and isokern turns them into the values that PyTorch's own kernels would, to a few ULP.
#include "kernel.h"
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/MemoryOverlap.h>
#include <numbers>
#include <numeric>

namespace isokern {
namespace {

using Generator = std::optional<at::Generator>;

constexpr double TURN = 2 * std::numbers::pi;

// Older releases of PyTorch draw only as many bits as a narrow float has.
ScalarType draw_type(const Tensor &y) {
    static const bool draws_wide = [] {
        const auto first = [](ScalarType type) {
            return at::rand({1}, at::detail::createCPUGenerator(1), type);
        };
        return first(at::kFloat).to(at::kHalf).equal(first(at::kHalf));
    }();
    return draws_wide ? wide(y) : y.scalar_type();
}

// PyTorch draws in the order of y's memory. They go into y itself if it has their dtype.
Tensor unit_draws_for(const Tensor &y, ScalarType type, const Generator &generator) {
    require_floats({y});
    require(at::has_internal_overlap(y) != at::MemOverlap::Yes,
            "an output that does not overlap itself");
    Tensor draws = type == y.scalar_type() ? y : at::empty_like(y, type);
    return at::native::uniform_(draws, 0, 1, generator);
}

void uniform(Call & /*call*/, const Tensor &y, double low, double high,
             const Generator &generator) {
    require_floats({y});
    const ScalarType type = y.scalar_type();
    for (const double size : {low, high, high - low})
        require(low <= high && std::isfinite(rounded(type, size)), "a finite interval");
    const Tensor draws = unit_draws_for(y, draw_type(y), generator);
    if (draws.is_same(y) && low == 0 && high == 1)
        return;
    evaluate(y, Expr(draws) * (high - low) + low);
    if (low < high) // rounding may reach the open end
        evaluate(y, where(equal(y, rounded(type, high)), rounded(type, low), y));
}

Expr radius(Expr unit) { return sqrt(log1p(-unit) * -2.0); }

// Box and Muller's transform, on the two halves of each block of 16.
constexpr int64_t BLOCK = 16;

// Both tensors are contiguous, and may be one. A partial block is left out.
void normal_blocks(const Tensor &y, const Tensor &draws, double mean, double deviation) {
    const std::array<int64_t, 2> shape = {y.numel() / BLOCK, BLOCK / 2};
    const auto half = [&](const Tensor &x, int64_t i) {
        return at::native::as_strided_tensorimpl(x, shape, {BLOCK, 1},
                                                 x.storage_offset() + i * BLOCK / 2);
    };
    const Tensor size = empty(shape, wide(y));
    evaluate(size, radius(half(draws, 0)) * deviation);
    const Expr angle = Expr(half(draws, 1)) * TURN;
    evaluate(half(y, 0), Expr(IK_COS, angle) * Expr(size) + mean);
    evaluate(half(y, 1), Expr(IK_SIN, angle) * Expr(size) + mean);
}

// The same in f64, a pair at a time. The generator holds a pair's second value until it is wanted.
void normal_pairs(const Tensor &y, double mean, double deviation, const Generator &generator) {
    auto *state = at::get_generator_or_default<at::CPUGeneratorImpl>(
        generator, at::detail::getDefaultCPUGenerator());
    const auto exchange_spare = [state](std::optional<double> spare) {
        const std::scoped_lock lock(state->mutex_);
        const std::optional<double> held = state->next_double_normal_sample();
        state->set_next_double_normal_sample(spare);
        return held;
    };
    const std::optional<double> spare = exchange_spare({});
    const int64_t first = spare.has_value(), pairs = (y.numel() - first + 1) / 2;
    const Tensor values = at::full({first + 2 * pairs}, spare.value_or(0), at::kDouble);
    const Tensor draws = at::rand({pairs, 2}, generator, at::kDouble),
                 to = values.slice(0, first).view({pairs, 2});
    const Expr size = radius(draws.select(1, 1)), angle = Expr(draws.select(1, 0)) * TURN;
    evaluate(to.select(1, 0), size * Expr(IK_COS, angle));
    evaluate(to.select(1, 1), size * Expr(IK_SIN, angle));
    if (values.numel() > y.numel())
        exchange_spare(values[-1].item<double>());
    evaluate(y, Expr(values.as_strided(y.sizes(), at::empty_like(y).strides())) * deviation + mean);
}

void normal(Call & /*call*/, const Tensor &y, double mean, double deviation,
            const Generator &generator) {
    require_floats({y});
    require(deviation >= 0 && at::has_internal_overlap(y) != at::MemOverlap::Yes,
            "a deviation that is not negative, and a plain output");
    const int64_t count = y.numel(), whole = count / BLOCK * BLOCK;
    if (count < BLOCK || !y.is_contiguous())
        return normal_pairs(y, mean, deviation, generator);
    const auto draw = [&](const Tensor &part) {
        normal_blocks(part, unit_draws_for(part, draw_type(y), generator), mean, deviation);
    };
    if (whole == count)
        return draw(y);
    // PyTorch draws for a partial block too, unless it widens the draws. Then it redoes the
    // last 16.
    const Tensor flat = y.view(-1);
    draw(flat.slice(0, 0, draw_type(y) == y.scalar_type() ? count : whole));
    draw(flat.slice(0, -BLOCK));
}

void exponential(Call & /*call*/, const Tensor &y, double rate, const Generator &generator) {
    require(rate > 0, "a positive rate");
    evaluate(y, log1p(-Expr(unit_draws_for(y, at::kDouble, generator))) / -rate);
}

// Given a number, PyTorch may use MKL's generator. Given a tensor it always uses its own.
void bernoulli(Call & /*call*/, const Tensor &y, double p, const Generator &generator) {
    require(p >= 0 && p <= 1, "a probability");
    y.bernoulli_(at::scalar_tensor(p, at::kDouble), generator);
}

// In [first, end), element i is (i - at) * step + value, in f64.
struct Line {
    int64_t first, end;
    double at, value;
};

// 0, 1, 2 and so on, in f64: few enough to stay in L2.
const Tensor &counting() {
    static const Tensor numbers = [] {
        Tensor made = empty({PART_ELEMENTS / 4}, at::kDouble);
        std::iota(made.mutable_data_ptr<double>(), made.mutable_data_ptr<double>() + made.numel(),
                  0);
        return made;
    }();
    return numbers;
}

void fill_lines(const Tensor &y, double step, at::ArrayRef<Line> lines) {
    const Tensor flat = y.dim() == 1 ? y : y.reshape(-1);
    const int64_t most = counting().numel();
    for (const Line &line : lines) {
        for (int64_t i = line.first; i < line.end; i += most) {
            const int64_t n = std::min(line.end - i, most);
            const Expr offsets = at::native::slice(counting(), 0, 0, n);
            evaluate(at::native::slice(flat, 0, i, i + n),
                     (offsets + (static_cast<double>(i) - line.at)) * step + line.value);
        }
    }
    if (!flat.is_alias_of(y))
        y.copy_(flat.view_as(y));
}

// PyTorch's kernel gives the checks and the length. Its values depend on the width of its vectors,
// unless they are all integers that the dtype holds.
void arange(Call &call, double start, double end, double step) {
    call.run_original();
    const Tensor &y = call.results[0];
    const bool is_exact = y.scalar_type() == wide(y) && start == std::floor(start) &&
                          step == std::floor(step) && std::abs(start) + std::abs(end) <= 0x1p24;
    if (!is_exact)
        fill_lines(y, step, {{0, y.numel(), 0, start}});
}

// Each half counts from its own end, so that both ends are exact.
void linspace(Call &call, double start, double end, int64_t count) {
    require_floats({call.results[0]});
    const double largest = rounded(call.results[0].scalar_type(), std::abs(start) + std::abs(end));
    if (call.results[0].numel() != count || !call.results[0].is_contiguous() || std::isinf(largest))
        call.run_original(); // which may refuse, or resize
    const int64_t last = std::max<int64_t>(count - 1, 1), middle = std::min((last + 1) / 2, count);
    fill_lines(call.results[0], (end - start) / static_cast<double>(last),
               {{0, middle, 0, start}, {middle, count, static_cast<double>(last), end}});
}

} // namespace

void serve_random() {
    serve("uniform_", with_call(uniform));
    serve("normal_", with_call(normal));
    serve("exponential_", with_call(exponential));
    serve("bernoulli_.float", even_on_integers(with_call(bernoulli)));
    serve("arange.start_out", with_call(arange));
    serve("linspace.out", even_on_integers(with_call(linspace)));
    // These truncate floats to make integers, so they are fallbacks for those too.
    for (const char *name : {"geometric_", "logspace.out"})
        serve(name, even_on_integers({[](Call &) { throw Declined{"it has no such op"}; }}));
}

} // namespace isokern
