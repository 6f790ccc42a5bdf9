// Matmul and convolution on both engines, and matmul beside oneDNN and OpenBLAS called directly.
#include "bench.h"

#include <cblas.h>
#if IK_WITH_ONEDNN
#include <oneapi/dnnl/dnnl.h>
extern "C" void omp_set_num_threads(int threads);
#endif

namespace {

// The scalar reference would take seconds on more operations than this.
constexpr double most_scalar_flops = 1e8;

void add_engines(const std::string &name, ik_dtype dtype, const std::string &size, double flops,
                 const bench::Body &body) {
    bench::add_per_isa(name, dtype, size, body, flops <= most_scalar_flops);
    bench::add(name, dtype, "fastest", size, IK_ENGINE_FASTEST, body);
}

struct Product {
    int64_t items, m, k, n;
    bool b_transposed;
};

using Peer = void (*)(const Product &p, float *out, const float *a, const float *b);

void openblas(const Product &p, float *out, const float *a, const float *b) {
    const auto m = static_cast<int>(p.m), k = static_cast<int>(p.k), n = static_cast<int>(p.n);
    const int b_pitch = p.b_transposed ? k : n;
    openblas_set_num_threads(bench::threads());
    if (m == 1)
        cblas_sgemv(CblasRowMajor, p.b_transposed ? CblasNoTrans : CblasTrans, k * n / b_pitch,
                    b_pitch, 1, b, b_pitch, a, 1, 0, out, 1);
    else
        cblas_sgemm(CblasRowMajor, CblasNoTrans, p.b_transposed ? CblasTrans : CblasNoTrans, m, n,
                    k, 1, a, k, b, b_pitch, 0, out, n);
}

#if IK_WITH_ONEDNN
void onednn(const Product &p, float *out, const float *a, const float *b) {
    omp_set_num_threads(bench::threads());
    dnnl_sgemm('N', p.b_transposed ? 'T' : 'N', p.m, p.n, p.k, 1, a, p.k, b,
               p.b_transposed ? p.k : p.n, 0, out, p.n);
}
#endif

// With no peer, it times the library.
bench::Body product_body(ik_dtype dtype, Product p, double flops, Peer peer) {
    return [=](benchmark::State &state, const ik_context *ctx) {
        const bench::Tensor out(dtype, {p.items, p.m, p.n}), a(dtype, {p.items, p.m, p.k});
        const bench::Tensor b = p.b_transposed
                                    ? bench::Tensor(dtype, {p.items, p.n, p.k}).permuted({0, 2, 1})
                                    : bench::Tensor(dtype, {p.items, p.k, p.n});
        bench::measure(state, {0, flops}, [&] {
            for (int64_t i = 0; peer && i < p.items; i++)
                peer(p, out.data<float>() + i * p.m * p.n, a.data<float>() + i * p.m * p.k,
                     b.data<float>() + i * p.k * p.n);
            return peer ? IK_OK : ik_matmul(ctx, out, a, b);
        });
    };
}

void add_product(ik_dtype dtype, Product p) {
    const auto flops = static_cast<double>(2 * p.items * p.m * p.k * p.n);
    const std::string size = (p.items > 1 ? std::to_string(p.items) + "_of_" : "") +
                             std::to_string(p.m) + "x" + std::to_string(p.k) + "x" +
                             std::to_string(p.n) + (p.b_transposed ? "_nt" : "");
    add_engines("matmul", dtype, size, flops, product_body(dtype, p, flops, nullptr));
    if (dtype != IK_F32)
        return;
    bench::add("matmul", dtype, "openblas", size, IK_ENGINE_AUTO,
               product_body(dtype, p, flops, openblas));
#if IK_WITH_ONEDNN
    bench::add("matmul", dtype, "onednn", size, IK_ENGINE_AUTO,
               product_body(dtype, p, flops, onednn));
#endif
}

struct Layer {
    const char *name;
    int64_t inputs, outputs, side, kernel, stride, groups;
};

void add_layer(Layer l, bool transposed) {
    const int64_t small_side = transposed ? l.side : l.side / l.stride;
    const int64_t out_side = transposed ? l.side * l.stride : small_side;
    const int64_t weights = l.inputs * l.outputs / l.groups * l.kernel * l.kernel;
    const auto flops = static_cast<double>(2 * weights * small_side * small_side);
    const std::string size =
        std::string(l.name) + "_" + std::to_string(l.inputs) + "x" + std::to_string(l.side);
    add_engines(transposed ? "conv_transpose2d" : "conv2d", IK_F32, size, flops,
                [=](auto &state, auto *ctx) {
                    const int64_t stride[] = {l.stride, l.stride},
                                  padding[] = {(l.kernel - 1) / 2, (l.kernel - 1) / 2};
                    const ik_conv_options options{sizeof options, stride,  padding,
                                                  nullptr,        nullptr, l.groups};
                    const bench::Tensor out(IK_F32, {1, l.outputs, out_side, out_side});
                    const bench::Tensor x(IK_F32, {1, l.inputs, l.side, l.side});
                    const bench::Tensor weight(IK_F32,
                                               {transposed ? l.inputs : l.outputs,
                                                (transposed ? l.outputs : l.inputs) / l.groups,
                                                l.kernel, l.kernel});
                    bench::measure(state, {0, flops}, [&] {
                        return (transposed ? ik_conv_transpose2d : ik_conv2d)(ctx, out, x, weight,
                                                                              nullptr, &options);
                    });
                });
}

const bench::Group group([] {
    for (const ik_dtype dtype : {IK_F32, IK_F64, IK_BF16, IK_F16, IK_I8, IK_I32})
        for (const int64_t n : {64, 256, 1024, 2048})
            add_product(dtype, {1, n, n, n, false});
    add_product(IK_F32, {1, 256, 768, 3072, true});
    add_product(IK_F32, {12, 256, 64, 256, true});
    for (const int64_t n : {384, 4096})
        for (const bool transposed : {false, true})
            add_product(IK_F32, {1, 1, n, n, transposed});
    for (const int64_t n : {8, 16})
        add_product(IK_F32, {1024, n, n, n, false});

    add_layer({"resnet18_stem", 3, 64, 224, 7, 2, 1}, false);
    for (const int64_t scale : {1, 2, 4, 8})
        add_layer({"resnet18", 64 * scale, 64 * scale, 56 / scale, 3, 1, 1}, false);
    add_layer({"pointwise", 144, 24, 56, 1, 1, 1}, false);
    add_layer({"depthwise", 144, 144, 56, 3, 1, 144}, false);
    add_layer({"doubling", 128, 64, 32, 4, 2, 1}, true);
});

} // namespace
