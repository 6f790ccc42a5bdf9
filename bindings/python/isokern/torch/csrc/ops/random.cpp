// Seeded draws and ranges. PyTorch's generator supplies uniform numbers in [0, 1), which are exact,
// and isokern turns them into the values that PyTorch's own kernels would, to a few ULP.
#include "kernel.h"
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/MemoryOverlap.h>
#include <numbers>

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

// PyTorch draws in the order of y's memory.
Tensor unit_draws_like(const Tensor &y, ScalarType type, const Generator &generator) {
    require_floats({y});
    require(at::has_internal_overlap(y) != at::MemOverlap::Yes,
            "an output that does not overlap itself");
    return at::empty_like(y, type).uniform_(0, 1, generator);
}

void uniform(Call & /*call*/, const Tensor &y, double low, double high,
             const Generator &generator) {
    require_floats({y});
    const ScalarType type = y.scalar_type();
    for (const double size : {low, high, high - low})
        require(low <= high && std::isfinite(rounded(type, size)), "a finite interval");
    evaluate(y, Expr(unit_draws_like(y, draw_type(y), generator)) * (high - low) + low);
    if (low < high) // rounding may reach the open end
        evaluate(y, where(equal(y, rounded(type, high)), rounded(type, low), y));
}

Expr radius(Expr unit) { return sqrt(log1p(-unit) * -2.0); }

// Box and Muller's transform, on the two halves of each block of 16.
constexpr int64_t BLOCK = 16;

void normal_blocks(const Tensor &y, const Tensor &draws, double mean, double deviation) {
    const std::vector<Tensor> from = draws.view({-1, 2, BLOCK / 2}).unbind(1),
                              to = y.view({-1, 2, BLOCK / 2}).unbind(1);
    const Expr size = evaluated(wide(y), radius(from[0]) * deviation), angle = Expr(from[1]) * TURN;
    evaluate(to[0], size * Expr(IK_COS, angle) + mean);
    evaluate(to[1], size * Expr(IK_SIN, angle) + mean);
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
    const Tensor flat = y.view(-1), last = flat.slice(0, -BLOCK);
    // PyTorch draws for a partial block too, unless it widens the draws. Then it redoes the
    // last 16.
    const Tensor drawn = flat.slice(0, 0, draw_type(y) == y.scalar_type() ? count : whole);
    normal_blocks(flat.slice(0, 0, whole),
                  unit_draws_like(drawn, draw_type(y), generator).slice(0, 0, whole), mean,
                  deviation);
    if (whole < count)
        normal_blocks(last, unit_draws_like(last, draw_type(y), generator), mean, deviation);
}

void exponential(Call & /*call*/, const Tensor &y, double rate, const Generator &generator) {
    require(rate > 0, "a positive rate");
    evaluate(y, log1p(-Expr(unit_draws_like(y, at::kDouble, generator))) / -rate);
}

// Given a number, PyTorch may use MKL's generator. Given a tensor it always uses its own.
void bernoulli(Call & /*call*/, const Tensor &y, double p, const Generator &generator) {
    require(p >= 0 && p <= 1, "a probability");
    y.bernoulli_(at::scalar_tensor(p, at::kDouble), generator);
}

// Sets element i to formula(i), which is in f64.
void fill_by_position(const Tensor &y, const auto &formula) {
    const Tensor flat = y.reshape(-1);
    const Tensor counting = at::arange(std::min(y.numel(), PART_ELEMENTS), at::kDouble);
    for (int64_t first = 0; first < y.numel(); first += PART_ELEMENTS) {
        const Tensor part = flat.slice(0, first, first + PART_ELEMENTS);
        evaluate(part,
                 formula(Expr(counting.slice(0, 0, part.numel())) + static_cast<double>(first)));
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
        fill_by_position(y, [&](Expr i) { return i * step + start; });
}

// Each half counts from its own end, so that both ends are exact.
void linspace(Call &call, double start, double end, int64_t count) {
    require_floats({call.results[0]});
    call.run_original();
    const double last = static_cast<double>(std::max<int64_t>(count - 1, 1)),
                 step = (end - start) / last;
    fill_by_position(call.results[0], [&](Expr i) {
        return where(i < last / 2, i * step + start, (i - last) * step + end);
    });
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
