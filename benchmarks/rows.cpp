// Times a linear layer at each number of rows from 1 to 64, for each dtype and form of its weights,
// and names the count that most exceeds a larger one. An argument keeps the names that contain it.
#include "workloads/run.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>

using namespace bench;

namespace {

constexpr int64_t most_rows = 64, side = 2048, rounds = 4;
constexpr std::array shown{1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 24, 25, 32, 48, 49, 64};

using Times = std::array<double, most_rows + 1>;

// The best of a few rounds, in milliseconds. The tensors point at the shapes that this changes.
Times time_each_count(Workload &w, const ik_context *ctx) {
    Tensors tensors(w.operands);
    Times best;
    best.fill(1e9);
    for (int64_t turn = 0; turn < rounds * most_rows; turn++) {
        const int64_t m = w.operands[0].shape[0] = w.operands[1].shape[0] = 1 + turn % most_rows;
        const auto start = std::chrono::steady_clock::now();
        if (tensors.run(w, ctx) != IK_OK)
            throw std::runtime_error(ik_last_error());
        const std::chrono::duration<double, std::milli> took =
            std::chrono::steady_clock::now() - start;
        best[m] = std::min(best[m], took.count());
    }
    return best;
}

void report(const std::string &name, const Times &times) {
    std::printf("%-16s", name.c_str());
    for (const int m : shown)
        std::printf("%6.2f", times[m]);
    int64_t slow = 1, quick = 2;
    for (int64_t m = 1; m < most_rows; m++)
        for (int64_t more = m + 1; more <= most_rows; more++)
            if (times[m] / times[more] > times[slow] / times[quick])
                std::tie(slow, quick) = std::pair{m, more};
    std::printf("  %.2f (%ld over %ld)\n", times[slow] / times[quick], slow, quick);
    std::fflush(stdout);
}

std::vector<Workload> layers() {
    std::vector<Workload> all;
    for (const char *form : {"packed", "nk", "kn"}) {
        for (const ik_dtype weights : {IK_F32, IK_F16, IK_BF16, IK_F8E4M3, IK_I8})
            all.push_back(
                linear(weights == IK_I8 ? IK_I8 : IK_F32, weights, {most_rows, side, side}, form));
        for (const ik_dtype dtype : {IK_F32, IK_F16})
            all.push_back(quantized_linear(dtype, 4, {most_rows, side, side}, form));
    }
    return all;
}

} // namespace

int main(int argc, char **argv) try {
    const Context ctx = make_context(IK_NO_LEVEL, IK_ENGINE_REPRODUCIBLE, 1);
    std::printf("%-16s", "ms, by rows");
    for (const int m : shown)
        std::printf("%6d", m);
    std::printf("  worst ratio\n");
    for (Workload &w : layers()) {
        const std::string &size = w.name.size;
        const std::string name =
            ik_dtype_name(w.name.dtype) + size.substr(size.find('_', size.rfind('x')));
        if (argc < 2 || name.find(argv[1]) != std::string::npos)
            report(name, time_each_count(w, ctx.get()));
    }
} catch (const std::exception &error) {
    std::fprintf(stderr, "isokern-rows: %s\n", error.what());
    return 1;
}
