// Pooling and resizing of one image, in NCHW and in channels-last.
#include "bench.h"

namespace {

using Op = std::function<ik_status(const ik_context *, const ik_tensor *, const ik_tensor *)>;

bench::Tensor image(int64_t channels, int64_t side, bool channels_last) {
    return channels_last ? bench::Tensor(IK_F32, {1, side, side, channels}).permuted({0, 3, 1, 2})
                         : bench::Tensor(IK_F32, {1, channels, side, side});
}

void add_op(const std::string &name, int64_t channels, int64_t from, int64_t to, const Op &op) {
    const std::string size =
        std::to_string(channels) + "x" + std::to_string(from) + "_to_" + std::to_string(to);
    for (const bool last : {false, true})
        bench::add_per_isa(
            name, IK_F32, size + (last ? "_nhwc" : "_nchw"), [=](auto &state, auto *ctx) {
                const bench::Tensor x = image(channels, from, last),
                                    out = image(channels, to, last);
                bench::measure(state, {x.bytes() + out.bytes()}, [&] { return op(ctx, out, x); });
            });
}

void add_pool(bool max, int64_t channels, int64_t side, int64_t kernel, int64_t stride,
              int64_t padding) {
    const ik_pool2d_options options{
        sizeof options, {kernel, kernel}, {stride, stride}, {padding, padding}};
    add_op((max ? "max_pool2d_k" : "avg_pool2d_k") + std::to_string(kernel), channels, side,
           (side + 2 * padding - kernel) / stride + 1, [=](auto *ctx, auto *out, auto *x) {
               return (max ? ik_max_pool2d : ik_avg_pool2d)(ctx, out, x, &options);
           });
}

void add_resizes(int64_t channels, int64_t from, int64_t to) {
    add_op("upsample_nearest2d", channels, from, to, ik_upsample_nearest2d);
    add_op("upsample_bilinear2d", channels, from, to, [](auto *ctx, auto *out, auto *x) {
        return ik_upsample_bilinear2d(ctx, out, x, nullptr);
    });
}

const bench::Group group([] {
    add_pool(true, 64, 112, 3, 2, 1); // ResNet-18's first pooling
    add_pool(false, 512, 7, 7, 7, 0); // and its last
    add_pool(true, 64, 112, 2, 2, 0);
    add_pool(true, 3, 512, 2, 2, 0);
    add_pool(false, 64, 112, 2, 2, 0);
    add_pool(false, 64, 56, 3, 1, 1);
    add_resizes(64, 56, 112);
    add_resizes(64, 75, 112);
    add_resizes(3, 256, 512);
    add_resizes(1, 448, 896);
});

} // namespace
