// Convolution, pooling and resizing of one square image, in NCHW and in channels-last.
#include "workload.h"

namespace bench {
namespace {

using std::to_string;

Operand image(int64_t count, int64_t channels, int64_t side, bool nhwc) {
    const Operand x{IK_F32, {count, channels, side, side}};
    return nhwc ? x.stored_as({0, 2, 3, 1}) : x;
}

const char *suffix(bool nhwc) { return nhwc ? "_nhwc" : "_nchw"; }

struct Layer {
    std::string name;
    int64_t inputs, outputs, side, kernel, stride, groups = 1;
    bool transposed = false, padded = true;
};

Workload conv(const Layer &l, bool nhwc) {
    const int64_t padding = l.padded ? (l.kernel - 1) / 2 : 0;
    const int64_t out_side =
        l.transposed ? (l.side - 1) * l.stride + l.kernel - 2 * padding : l.side / l.stride;
    const int64_t positions = l.transposed ? l.side * l.side : out_side * out_side;
    const Operand weight = l.transposed ? image(l.inputs, l.outputs / l.groups, l.kernel, nhwc)
                                        : image(l.outputs, l.inputs / l.groups, l.kernel, nhwc);
    const auto op = l.transposed ? ik_conv_transpose2d : ik_conv2d;
    const auto call = [=](const ik_context *ctx, const ik_tensor *t) {
        const int64_t strides[] = {l.stride, l.stride}, paddings[] = {padding, padding};
        const ik_conv_options options{
            .size = sizeof options, .stride = strides, .padding = paddings, .groups = l.groups};
        return op(ctx, &t[0], &t[1], &t[2], &t[3], &options);
    };
    return {.name = {l.transposed ? "conv_transpose2d" : "conv2d", IK_F32,
                     l.name + "_" + text({l.inputs, l.side}) + suffix(nhwc)},
            .operands = {image(1, l.outputs, out_side, nhwc),
                         image(1, l.inputs, l.side, nhwc),
                         weight,
                         {IK_F32, {l.outputs}}},
            .call = call,
            .flops = 2 * weight.count() * positions,
            .parameters = {{"stride", l.stride}, {"padding", padding}, {"groups", l.groups}},
            .tolerance = 1e-5};
}

// The same with packed filters.
Workload packed_conv(const Layer &l) {
    Workload w = conv(l, true);
    w.name.op = "packed_conv2d";
    w.pack = [=](auto *ctx, auto **out, auto *t) {
        return ik_pack_filters(ctx, out, &t[2], l.groups, 0);
    };
    w.packed_call = [=](auto *ctx, auto *t, auto *packed) {
        const int64_t padding = (l.kernel - 1) / 2;
        const int64_t strides[] = {l.stride, l.stride}, paddings[] = {padding, padding};
        const ik_conv_options options{
            .size = sizeof options, .stride = strides, .padding = paddings};
        const ik_layer_options layer{.size = sizeof layer, .bias = &t[3]};
        return ik_packed_conv(ctx, &t[0], &t[1], packed, &options, &layer);
    };
    return w;
}

Workload pool(bool max, int64_t channels, int64_t side, int64_t kernel, int64_t stride,
              int64_t padding, bool nhwc) {
    const ik_pool2d_options options{
        sizeof options, {kernel, kernel}, {stride, stride}, {padding, padding}};
    const int64_t to = (side + 2 * padding - kernel) / stride + 1;
    const auto op = max ? ik_max_pool2d : ik_avg_pool2d;
    return {.name = {max ? "max_pool2d" : "avg_pool2d", IK_F32,
                     text({channels, side}) + "_to_" + to_string(to) + "_k" + to_string(kernel) +
                         suffix(nhwc)},
            .operands = {image(1, channels, to, nhwc), image(1, channels, side, nhwc)},
            .call = [=](auto *ctx, auto *t) { return op(ctx, &t[0], &t[1], &options); },
            .parameters = {{"kernel_size", kernel}, {"stride", stride}, {"padding", padding}},
            .tolerance = max ? 0 : 1e-6};
}

Workload upsample(bool bilinear, int64_t channels, int64_t side, int64_t to, bool nhwc) {
    const auto call = [=](const ik_context *ctx, const ik_tensor *t) {
        return bilinear ? ik_upsample_bilinear2d(ctx, &t[0], &t[1], nullptr)
                        : ik_upsample_nearest2d(ctx, &t[0], &t[1]);
    };
    return {.name = {bilinear ? "upsample_bilinear2d" : "upsample_nearest2d", IK_F32,
                     text({channels, side}) + "_to_" + to_string(to) + suffix(nhwc)},
            .operands = {image(1, channels, to, nhwc), image(1, channels, side, nhwc)},
            .call = call,
            .tolerance = bilinear ? 1e-4 : 0};
}

} // namespace

void add_images(Workloads &list) {
    const Layer layers[] = {
        {"resnet18_stem", 3, 64, 224, 7, 2},
        {"resnet18", 64, 64, 56, 3, 1},
        {"resnet18_stride_2", 64, 128, 56, 3, 2},
        {"resnet18_shortcut", 64, 128, 56, 1, 2},
        {"resnet18", 128, 128, 28, 3, 1},
        {"resnet18", 256, 256, 14, 3, 1},
        {"resnet18", 512, 512, 7, 3, 1},
        {"depthwise", 144, 144, 56, 3, 1, 144},
        {"depthwise_stride_2", 192, 192, 28, 3, 2, 192},
        {"doubling", 128, 64, 32, 4, 2, 1, true},
    };
    for (const Layer &layer : layers)
        if (!layer.transposed)
            list.add(packed_conv(layer), layer.groups > 1    ? "conv-depthwise"
                                         : layer.kernel == 7 ? "conv-stem"
                                         : layer.kernel == 3 ? "conv-3x3"
                                                             : "conv-1x1");
    for (const Layer &layer : {Layer{"pointwise", 144, 24, 56, 1, 1},
                               {"resnet50", 256, 64, 56, 1, 1},
                               {"resnet50", 256, 1024, 14, 1, 1}})
        list.add(packed_conv(layer), "conv-1x1");

    constexpr bool max = true, mean = false;
    for (const bool nhwc : {false, true}) {
        for (const Layer &layer : layers)
            for (const char *row : {"conv", "conv-reproducible"})
                list.add(conv(layer, nhwc), row);
        for (const Layer &layer : {Layer{"stride_8", 21, 21, 16, 16, 8, 1, true, false},
                                   {"stride_16", 64, 3, 14, 16, 16, 1, true, false},
                                   {"one_pixel", 100, 512, 1, 4, 1, 1, true, false}})
            list.add(conv(layer, nhwc), "cliffs");
        list.add(conv({"pointwise", 144, 24, 56, 1, 1}, nhwc));

        const char *row = nhwc ? nullptr : "pool";
        list.add(pool(max, 64, 112, 3, 2, 1, nhwc), row); // ResNet-18's first pooling
        list.add(pool(mean, 512, 7, 7, 7, 0, nhwc));      // and its last
        list.add(pool(max, 64, 112, 2, 2, 0, nhwc), row);
        list.add(pool(max, 3, 512, 2, 2, 0, nhwc));
        list.add(pool(mean, 64, 112, 2, 2, 0, nhwc), row);
        list.add(pool(mean, 64, 56, 3, 1, 1, nhwc), row);
        for (const bool bilinear : {false, true}) {
            list.add(upsample(bilinear, 64, 56, 112, nhwc), row);
            list.add(upsample(bilinear, 3, 301, 512, nhwc), row);
            list.add(upsample(bilinear, 64, 75, 112, nhwc));
            list.add(upsample(bilinear, 3, 256, 512, nhwc));
            list.add(upsample(bilinear, 1, 448, 896, nhwc));
        }
    }
}

} // namespace bench
