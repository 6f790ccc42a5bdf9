// Every op that is neither elementwise nor a product. Most take operands that the Python layer has
// already promoted.
#include "hosts.h"
#include "ndarray.h"
#include "promotion.h"
#include "result.h"
#include <algorithm>
#include <nanobind/stl/array.h>
#include <nanobind/stl/vector.h>
#include <optional>

namespace {

using nb::handle;
using Axes = std::vector<int32_t>;
using Extents = std::vector<int64_t>;
using Pair = std::array<int64_t, 2>;

template <class Item> int32_t count(const std::vector<Item> &items) {
    return static_cast<int32_t>(items.size());
}

ik_shape to_shape(const Extents &extents) {
    if (count(extents) > IK_MAX_NDIM)
        fail(PyExc_ValueError, "a shape has at most %d axes, not %d", IK_MAX_NDIM, count(extents));
    ik_shape shape = {count(extents)};
    std::copy(extents.begin(), extents.end(), shape.extents);
    return shape;
}

/* Layout */

nb::object reshape(handle ctx, handle out, handle value, const Extents &shape, bool column_major) {
    const Operand x(value);
    return Result(context_of(ctx), out, x->dtype, to_shape(shape))
        .compute(ik_reshape, x, column_major ? IK_COLUMN_MAJOR : IK_ROW_MAJOR);
}

// Whether the strides allow a view of rank 1.
bool is_flat(handle value) {
    const Operand x(value);
    int64_t size = 1;
    for (int32_t axis = 0; axis < x->ndim; axis++)
        size *= x->shape[axis];
    ik_strided_view flat;
    return ik_reshape_view(&flat, x, 1, &size, IK_ROW_MAJOR) == IK_OK;
}

nb::object empty(const Extents &shape, handle dtype) {
    return Result(nullptr, nb::none(), dtype_from_numpy(dtype), to_shape(shape)).finish();
}

nb::object transpose(handle ctx, handle out, handle value, const Axes &axes) {
    const Operand x(value);
    ik_strided_view view;
    check(ik_transpose_view(&view, x, count(axes), axes.data()));
    return Result(context_of(ctx), out, x->dtype, to_shape({view.shape, view.shape + view.ndim}))
        .compute(ik_transpose, x, count(axes), axes.data());
}

nb::object broadcast_in_dim(handle ctx, handle out, handle value, const Extents &shape,
                            const Axes &axes) {
    const Operand x(value);
    return Result(context_of(ctx), out, x->dtype, to_shape(shape))
        .compute(ik_broadcast_in_dim, x, count(axes), axes.data());
}

nb::object copy(handle context, handle out, handle value, const Extents &shape, handle dtype) {
    const ik_context *ctx = context_of(context);
    const Operand x(value, dtype_from_numpy(dtype), ctx);
    return Result(ctx, out, x->dtype, to_shape(shape)).compute(x->ndim ? ik_copy : ik_fill, x);
}

nb::object concatenate(handle context, handle out, const nb::list &values, int32_t axis,
                       handle dtype) {
    const ik_context *ctx = context_of(context);
    const ik_dtype common = dtype_from_numpy(dtype);
    std::vector<std::optional<Operand>> operands(values.size());
    std::vector<ik_tensor> tensors(operands.size());
    for (size_t i = 0; i < operands.size(); i++)
        tensors[i] = operands[i].emplace(values[i], common, ctx).get();
    const ik_shape shape = shape_from(ik_concatenate_shape, count(tensors), tensors.data(), axis);
    return Result(ctx, out, common, shape, if_channels_last(*operands[0]))
        .compute(ik_concatenate, count(tensors), tensors.data(), axis);
}

template <auto Function, auto Shape>
nb::object diagonal(handle ctx, handle out, handle value, int32_t first, int32_t second) {
    const Operand x(value);
    return Result(context_of(ctx), out, x->dtype, shape_from(Shape, x, first, second))
        .compute(Function, x, first, second);
}

template <auto Function>
nb::object triangle(handle ctx, handle out, handle value, int32_t row, int32_t column, int64_t k) {
    const Operand x(value);
    return Result(context_of(ctx), out, x->dtype, x.shape()).compute(Function, x, row, column, k);
}

/* Indexing */

nb::object gather(handle ctx, handle out, handle value, handle indices, int32_t axis,
                  uint32_t flags) {
    const Operand x(value), index(indices);
    return Result(context_of(ctx), out, x->dtype, index.shape())
        .compute(ik_gather, x, index, axis, flags);
}

nb::object index_select(handle ctx, handle out, handle value, handle indices, int32_t axis,
                        uint32_t flags) {
    const Operand x(value), index(indices);
    return Result(context_of(ctx), out, x->dtype, shape_from(ik_index_select_shape, x, index, axis))
        .compute(ik_index_select, x, index, axis, flags);
}

template <auto Function>
void update(handle context, handle out, handle values, handle indices, int32_t axis,
            uint32_t flags) {
    const ik_context *ctx = context_of(context);
    const Operand target(out, Operand::output), index(indices);
    run(Function, ctx, target, Operand(values, target->dtype, ctx), index, axis, flags);
    after_write(out);
}

/* Reductions, scans, sorting and normalisation */

nb::object reduce(handle ctx, int op, handle out, handle value, const Axes &axes, uint32_t flags,
                  handle dtype) {
    const Operand x(value);
    const ik_shape shape = shape_from(ik_reduce_shape, x, count(axes), axes.data(), flags);
    return Result(context_of(ctx), out, dtype_from_numpy(dtype), shape)
        .compute_op(ik_reduce, op, x, count(axes), axes.data(), flags);
}

nb::object arg_reduce(handle ctx, int op, handle out, handle value, int32_t axis, uint32_t flags) {
    const Operand x(value);
    return Result(context_of(ctx), out, IK_I64, shape_from(ik_reduce_shape, x, 1, &axis, flags))
        .compute_op(ik_arg_reduce, op, x, axis, flags);
}

nb::object scan(handle ctx, int op, handle out, handle value, int32_t axis, uint32_t flags,
                handle dtype) {
    const Operand x(value);
    return Result(context_of(ctx), out, dtype_from_numpy(dtype), x.shape())
        .compute_op(ik_scan, op, x, axis, flags);
}

template <auto Function> nb::object along_axis(handle ctx, handle out, handle value, int32_t axis) {
    const Operand x(value);
    const bool gives_indices = Function == ik_argsort || Function == ik_argsort_descending;
    return Result(context_of(ctx), out, gives_indices ? IK_I64 : x->dtype, x.shape())
        .compute(Function, x, axis);
}

nb::tuple top_k(handle context, std::array<handle, 2> out, handle value, const Extents &shape,
                int32_t axis, uint32_t flags) {
    const ik_context *ctx = context_of(context);
    const Operand x(value);
    const Result values(ctx, out[0], x->dtype, to_shape(shape)),
        indices(ctx, out[1], IK_I64, to_shape(shape));
    run(ik_top_k, ctx, values, indices, x, axis, flags);
    return nb::make_tuple(values.finish(), indices.finish());
}

template <auto Function>
nb::object normalize(handle ctx, handle out, handle value, handle gain, handle offset, double eps) {
    const Operand x(value), weight(gain, Operand::optional_input),
        bias(offset, Operand::optional_input);
    return Result(context_of(ctx), out, x->dtype, x.shape())
        .compute(Function, x, weight, bias, eps);
}

/* Rotary embedding */

nb::object rotary(handle ctx, handle out, handle value, handle cosines, handle sines,
                  uint32_t flags) {
    const Operand x(value), cos(cosines), sin(sines);
    return Result(context_of(ctx), out, x->dtype, x.shape()).compute(ik_rotary, x, cos, sin, flags);
}

/* Pooling and resizing */

template <auto Function>
nb::object pool(handle ctx, handle out, handle value, Pair kernel, Pair stride, Pair padding) {
    const Operand x(value);
    const ik_pool2d_options options = {
        sizeof options, {kernel[0], kernel[1]}, {stride[0], stride[1]}, {padding[0], padding[1]}};
    return Result(context_of(ctx), out, x->dtype, shape_from(ik_pool2d_shape, x, &options),
                  if_channels_last(x))
        .compute(Function, x, &options);
}

nb::object upsample_nearest(handle ctx, handle out, handle value, const Extents &shape) {
    const Operand x(value);
    return Result(context_of(ctx), out, x->dtype, to_shape(shape), if_channels_last(x))
        .compute(x->ndim == 3 ? ik_upsample_nearest1d : ik_upsample_nearest2d, x);
}

nb::object upsample_bilinear(handle ctx, handle out, handle value, const Extents &shape,
                             std::array<double, 2> scale, uint32_t flags) {
    const Operand x(value);
    const ik_upsample_options options = {sizeof options, {scale[0], scale[1]}, flags};
    return Result(context_of(ctx), out, x->dtype, to_shape(shape), if_channels_last(x))
        .compute(ik_upsample_bilinear2d, x, &options);
}

/* Random numbers */

std::array<uint32_t, 2> random_key(uint64_t seed) {
    std::array<uint32_t, 2> key;
    check(ik_random_key(key.data(), seed));
    return key;
}

template <auto Function, class... Parameters>
nb::object draw(handle ctx, handle out, handle keys, const Extents &shape, handle dtype,
                Parameters... parameters) {
    return Result(context_of(ctx), out, dtype_from_numpy(dtype), to_shape(shape))
        .compute(Function, Operand(keys), parameters...);
}

nb::object categorical(handle ctx, handle out, handle keys, handle logits, const Extents &shape) {
    return Result(context_of(ctx), out, IK_I64, to_shape(shape))
        .compute(ik_random_categorical, Operand(keys), Operand(logits));
}

} // namespace

void define_ops(nb::module_ &module) {
    define(module, "is_flat", is_flat);
    define(module, "empty", empty);
    define(module, "reshape", reshape);
    define(module, "transpose", transpose);
    define(module, "broadcast_in_dim", broadcast_in_dim);
    define(module, "copy", copy);
    define(module, "concatenate", concatenate);
    define(module, "extract_diagonal", diagonal<ik_extract_diagonal, ik_extract_diagonal_shape>);
    define(module, "embed_diagonal", diagonal<ik_embed_diagonal, ik_embed_diagonal_shape>);
    define(module, "tril", triangle<ik_tril>);
    define(module, "triu", triangle<ik_triu>);

    define(module, "gather", gather);
    define(module, "index_select", index_select);
    define(module, "scatter", update<ik_scatter>);
    define(module, "scatter_add", update<ik_scatter_add>);
    define(module, "index_add", update<ik_index_add>);

    define(module, "reduce", reduce);
    define(module, "arg_reduce", arg_reduce);
    define(module, "scan", scan);
    define(module, "sort", along_axis<ik_sort>);
    define(module, "argsort", along_axis<ik_argsort>);
    define(module, "sort_descending", along_axis<ik_sort_descending>);
    define(module, "argsort_descending", along_axis<ik_argsort_descending>);
    define(module, "top_k", top_k);
    define(module, "softmax", along_axis<ik_softmax>);
    define(module, "log_softmax", along_axis<ik_log_softmax>);
    define(module, "layer_norm", normalize<ik_layer_norm>);
    define(module, "rms_norm", normalize<ik_rms_norm>);

    define(module, "rotary", rotary);

    define(module, "avg_pool2d", pool<ik_avg_pool2d>);
    define(module, "max_pool2d", pool<ik_max_pool2d>);
    define(module, "upsample_nearest", upsample_nearest);
    define(module, "upsample_bilinear", upsample_bilinear);

    define(module, "random_key", random_key);
    define(module, "random_split", draw<ik_random_split>);
    define(module, "random_bits", draw<ik_random_bits>);
    define(module, "random_uniform", draw<ik_random_uniform, double, double>);
    define(module, "random_normal", draw<ik_random_normal, double, double>);
    define(module, "random_categorical", categorical);
}
