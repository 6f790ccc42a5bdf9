#include "run.h"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <sys/mman.h>

extern "C" {
#include "core/dtype.h"
}

namespace bench {
namespace {

// Large buffers ask for huge pages, as NumPy's do.
void *allocate(int64_t bytes) {
    constexpr int64_t huge_page = 2 << 20;
    const int64_t alignment = bytes >= 2 * huge_page ? huge_page : IK_CACHE_LINE;
    void *memory = std::aligned_alloc(alignment, ik_round_up(bytes, alignment));
    if (!memory)
        throw std::bad_alloc();
    if (alignment == huge_page)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

void arrange(std::vector<double> &values, Order order) {
    if (order == Order::random)
        return;
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::sort(values.begin(), order == Order::organ_pipe ? middle : values.end());
    if (order == Order::organ_pipe)
        std::sort(middle, values.end(), std::greater());
    else if (order == Order::descending)
        std::reverse(values.begin(), values.end());
    else if (order == Order::rotated)
        std::rotate(values.begin(), middle, values.end());
}

void fill(void *memory, const Operand &operand, uint32_t seed) {
    const Context ctx = make_context(IK_NO_LEVEL, IK_ENGINE_REPRODUCIBLE, 1);
    // A cast to u8 truncates, whereas one to bool would make every draw true.
    const ik_dtype part = operand.dtype == IK_BOOL ? IK_U8 : ik_part_dtype(operand.dtype);
    const int64_t count = operand.bytes() * operand.spacing / ik_size_of(part), words = 2;
    std::vector<double> draws(count, operand.low);
    uint32_t key_words[words] = {0, seed};
    const ik_tensor key{key_words, IK_U32, 1, &words}, reals{draws.data(), IK_F64, 1, &count};
    const ik_tensor out{memory, part, 1, &count};
    if (operand.low < operand.high &&
        ik_random_uniform(ctx.get(), &reals, &key, operand.low, operand.high))
        throw std::runtime_error(ik_last_error());
    arrange(draws, operand.order);
    if (ik_cast(ctx.get(), &out, &reals, 0))
        throw std::runtime_error(ik_last_error());
}

} // namespace

Tensors::Tensors(const std::vector<Operand> &operands) {
    for (const Operand &operand : operands) {
        void *memory =
            memory_.emplace_back(allocate(operand.bytes() * operand.spacing), std::free).get();
        fill(memory, operand, static_cast<uint32_t>(views_.size()));
        views_.push_back({memory, operand.dtype, static_cast<int32_t>(operand.shape.size()),
                          operand.shape.data(), strides_.emplace_back(operand.strides()).data()});
    }
}

ik_status Tensors::run(const Workload &workload, const ik_context *ctx) {
    if (!workload.pack)
        return workload.call(ctx, data());
    if (!packed_) {
        ik_packed *weights = nullptr;
        if (const ik_status status = workload.pack(ctx, &weights, data()))
            return status;
        packed_.reset(weights);
    }
    return workload.packed_call(ctx, data(), packed_.get());
}

Context make_context(ik_level level, ik_engine engine, int32_t threads) {
    const ik_context_options options{.size = sizeof options, .engine = engine, .threads = threads};
    ik_context *ctx = nullptr;
    if (ik_context_create(&ctx, &options) == IK_OK && level != IK_NO_LEVEL)
        ik_context_use_level(ctx, level);
    return {ctx, ik_context_destroy};
}

} // namespace bench
