#include "bench.h"

#include <cstdio>
#include <cstdlib>
#include <sys/mman.h>
#include <utility>

extern "C" {
#include "cases/values.h"
}

namespace bench {
namespace {

std::vector<void (*)()> &groups() {
    static std::vector<void (*)()> all;
    return all;
}

// Large buffers ask for huge pages, as NumPy's do.
void *allocate(int64_t bytes) {
    constexpr int64_t huge_page = 2 << 20;
    const int64_t alignment = bytes >= 2 * huge_page ? huge_page : IK_CACHE_LINE;
    void *memory = std::aligned_alloc(alignment, ik_round_up(bytes + 1, alignment));
    if (alignment == huge_page)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

std::string full_name(const std::string &name, ik_dtype dtype, const std::string &label,
                      const std::string &size) {
    return name + "/" + ik_dtype_name(dtype) + "/" + label + "/" + size;
}

void add_on_context(const std::string &name, ik_isa isa, ik_engine engine, const Body &body) {
    benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State &state) {
        const ik_context_options options{sizeof options, isa, engine, threads()};
        ik_context *ctx = nullptr;
        if (ik_context_create(&ctx, &options) == IK_OK)
            body(state, ctx);
        else
            state.SkipWithError(ik_last_error());
        ik_context_destroy(ctx);
    })->UseRealTime();
}

} // namespace

Tensor::Tensor(ik_dtype dtype, std::vector<int64_t> shape, double low, double high)
    : dtype_(dtype), shape_(std::move(shape)), strides_(shape_.size()) {
    ik_operand operand{IK_INPUT, dtype, {1, {1}}, low, high, true};
    for (size_t axis = shape_.size(); axis-- > 0;) {
        strides_[axis] = operand.shape.extents[0];
        operand.shape.extents[0] *= shape_[axis];
    }
    memory_.reset(allocate(ik_operand_bytes(&operand)), std::free);
    operand.values = memory_.get();
    static ik_rng rng{1};
    const ik_case_spec typical{};
    ik_fill_operand(&operand, &typical, 0, &rng);
}

Tensor Tensor::permuted(const std::vector<int32_t> &order) const {
    Tensor view = *this;
    for (size_t axis = 0; axis < order.size(); axis++) {
        view.shape_[axis] = shape_[order[axis]];
        view.strides_[axis] = strides_[order[axis]];
    }
    return view;
}

Tensor::operator const ik_tensor *() const {
    view_ = {memory_.get(), dtype_, static_cast<int32_t>(shape_.size()), shape_.data(),
             strides_.data()};
    return &view_;
}

double Tensor::bytes() const {
    auto total = static_cast<double>(ik_dtype_size(dtype_));
    for (const int64_t extent : shape_)
        total *= static_cast<double>(extent);
    return total;
}

void measure(benchmark::State &state, Work work, const std::function<ik_status()> &call) {
    // The first call also touches the output's pages and fills any cache.
    if (call() != IK_OK) {
        state.SkipWithError(ik_last_error());
        return;
    }
    while (state.KeepRunning())
        call();
    state.counters[work.flops > 0 ? "flops_per_second" : "bytes_per_second"] = benchmark::Counter(
        work.flops > 0 ? work.flops : work.bytes, benchmark::Counter::kIsIterationInvariantRate);
}

void add_per_isa(const std::string &name, ik_dtype dtype, const std::string &size, const Body &body,
                 bool with_scalar) {
    for (const ik_isa isa : {IK_ISA_SCALAR, IK_ISA_AVX2, IK_ISA_AVX512, IK_ISA_NEON})
        if (ik_isa_supported(isa) && (with_scalar || isa != IK_ISA_SCALAR))
            add_on_context(full_name(name, dtype, ik_isa_name(isa), size), isa,
                           IK_ENGINE_REPRODUCIBLE, body);
}

void add(const std::string &name, ik_dtype dtype, const std::string &label, const std::string &size,
         ik_engine engine, const Body &body) {
    add_on_context(full_name(name, dtype, label, size), IK_ISA_AUTO, engine, body);
}

int32_t threads() {
    ik_context_options options{sizeof options};
    const bool asked = std::getenv("ISOKERN_THREADS") != nullptr;
    return asked && ik_context_get_options(nullptr, &options) == IK_OK ? options.threads : 1;
}

Group::Group(void (*add_benchmarks)()) noexcept { groups().push_back(add_benchmarks); }

} // namespace bench

int main(int argc, char **argv) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv))
        return EXIT_FAILURE;
    ik_context_options options{sizeof options};
    if (ik_context_get_options(nullptr, &options) != IK_OK) {
        std::fprintf(stderr, "%s\n", ik_last_error());
        return EXIT_FAILURE;
    }
    benchmark::AddCustomContext("isokern_threads", std::to_string(bench::threads()));
    for (const auto add_benchmarks : bench::groups())
        add_benchmarks();
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return EXIT_SUCCESS;
}
