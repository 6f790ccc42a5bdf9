// The workloads and isokern's side of each, in the few plain functions that bridge.py calls.
#include "workloads/run.h"

#include <sstream>

extern "C" {
#include "bare/loops.h"
#include "platform/pool.h"
}

using namespace bench;

namespace {

std::string json(int64_t number) { return std::to_string(number); }
template <typename T> std::string json(const std::vector<T> &numbers) {
    return "[" + join(numbers, ",") + "]";
}

// A comma before each item but the first.
const char *comma(std::ostringstream &out) {
    return out.view().ends_with('[') || out.view().ends_with('{') ? "" : ",";
}

// Null on the scalar ISA.
const bare_loops *bare_loops_for(const ik_context *ctx) {
    IK_FOR_EACH_LEVEL(level)
        if (ik_levels[level].isa == ctx->options.isa && bare_loops_of(level))
            return bare_loops_of(level);
    return nullptr;
}

} // namespace

// Workload `index` as JSON, which lasts until the next call; or null, past the end of the list.
IK_API const char *describe(size_t index) {
    if (index >= workloads().size())
        return nullptr;
    const Workload &w = workloads()[index];
    std::ostringstream out;
    out << R"({"op":")" << w.name.op << R"(","dtype":")" << ik_dtype_name(w.name.dtype)
        << R"(","size":")" << w.name.size << R"(","tolerance":)" << w.tolerance << R"(,"flops":)"
        << w.flops << R"(,"bytes":)" << w.bytes_moved() << R"(,"rows":[)";
    for (const std::string &row : w.rows)
        out << comma(out) << '"' << row << '"';
    out << R"(],"operands":[)";
    for (const Operand &x : w.operands)
        out << comma(out) << "[\"" << ik_dtype_name(x.dtype) << "\"," << json(x.shape) << ','
            << json(x.strides()) << ']';
    out << R"(],"parameters":{)";
    for (const auto &[name, value] : w.parameters)
        out << comma(out) << '"' << name
            << "\":" << std::visit([](auto &v) { return json(v); }, value);
    static std::string description;
    description = out.str() + "}}";
    return description.c_str();
}

IK_API Tensors *make_tensors(size_t index) { return new Tensors(workloads()[index].operands); }
IK_API void *tensor_data(const Tensors *tensors, size_t k) { return tensors->data()[k].data; }
IK_API void free_tensors(Tensors *tensors) { delete tensors; }

// Null on failure.
IK_API ik_context *new_context(bool avx2, bool fastest, int32_t threads) {
    if (avx2 && ik_check_isa(__func__, IK_ISA_AVX2) != IK_OK)
        return nullptr;
    const ik_engine engine = fastest ? IK_ENGINE_FASTEST : IK_ENGINE_REPRODUCIBLE;
    return make_context(avx2 ? ik_best_level(IK_ISA_AVX2) : IK_NO_LEVEL, engine, threads).release();
}

IK_API const char *version() { return ik_version(); }
IK_API const char *level_of(const ik_context *ctx) { return ctx->level_name; }

IK_API ik_status run(size_t index, const ik_context *ctx, Tensors *tensors, int32_t repeats) {
    const Workload &workload = workloads()[index];
    ik_status status = IK_OK;
    for (int32_t i = 0; i < repeats && status == IK_OK; i++)
        status = tensors->run(workload, ctx);
    return status;
}

// Returns its flops.
IK_API int64_t run_bare_fma(const ik_context *ctx) {
    return bare_loops_for(ctx) ? bare_loops_for(ctx)->fma() : 1;
}

IK_API bool run_bare_read(const ik_context *ctx, const void *from, int64_t bytes) {
    return bare_loops_for(ctx) && bare_loops_for(ctx)->read(from, bytes);
}

// On the context's ISA and threads, each of which must get a multiple of 16 elements.
IK_API void run_bare_sleef(const ik_context *ctx, const char *op, float *out, const float *x,
                           int32_t n) {
    const int32_t threads = ctx->options.threads;
    bare_sleef_fn *loop = bare_loops_for(ctx) ? bare_loops_for(ctx)->sleef(op) : nullptr;
    if (!loop)
        return; // which the check of its result reports
    auto share = [=, each = n / threads](int32_t i) { loop(out + i * each, x + i * each, each); };
    if (threads == 1)
        share(0);
    else
        ik_pool_for(
            threads, [](void *f, int32_t i) { (*static_cast<decltype(share) *>(f))(i); }, &share);
}

// The operands of an f32 quantized matmul by square weights.
IK_API void run_by_fours(const ik_context *ctx, void *const *data, int32_t m, int32_t side,
                         int32_t bits, int32_t group_size, uint32_t flags) {
    const ik_quantize_options options{sizeof options, bits, group_size};
    const int64_t words[] = {side, side * bits / 32}, groups[] = {side, side / group_size};
    const ik_tensor codes{data[2], IK_U32, 2, words}, scales{data[3], IK_F32, 2, groups},
        biases{data[4], IK_F32, 2, groups};
    for (int64_t first = 0; first < m; first += 4) {
        const int64_t shape[] = {std::min<int64_t>(m - first, 4), side};
        const ik_tensor out{static_cast<float *>(data[0]) + first * side, IK_F32, 2, shape},
            x{static_cast<float *>(data[1]) + first * side, IK_F32, 2, shape};
        ik_quantized_matmul(ctx, &out, &x, &codes, &scales, &biases, &options, flags);
    }
}
