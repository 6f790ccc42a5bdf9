// PyTorch's result for each of these is the same on every CPU and thread count, apart from the bits
// of a NaN. test_portability.py holds them to that.
#include "kept.h"

#include <algorithm>

namespace isokern {
namespace {

constexpr std::string_view ALLOCATIONS =
    " _efficientzerotensor empty empty_strided eye fill from_file resize set zero ";

constexpr std::string_view MOVES =
    " _stack _upsample_nearest_exact1d _upsample_nearest_exact2d _upsample_nearest_exact3d cat"
    " channel_shuffle complex conj_physical copysign flip gather im2col index index_fill"
    " index_select masked_fill masked_scatter masked_select narrow_copy native_channel_shuffle"
    " neg pixel_shuffle pixel_unshuffle reflection_pad1d reflection_pad2d reflection_pad3d"
    " replication_pad1d replication_pad2d replication_pad3d roll take tril triu"
    " upsample_nearest1d upsample_nearest2d upsample_nearest3d where ";

constexpr std::string_view COMPARISONS =
    " _cummax_helper _cummin_helper _unique _unique2 adaptive_max_pool2d adaptive_max_pool3d all"
    " any argmax argmin bucketize count_nonzero eq ge gt hardshrink heaviside isin isnan isneginf"
    " isposinf kthvalue le logical_and logical_not logical_or logical_xor lt"
    " max_pool3d_with_indices median mode nan_to_num nanmedian ne nonzero nonzero_static"
    " searchsorted sign signbit threshold threshold_backward unique_consecutive unique_dim"
    " unique_dim_consecutive ";

// One IEEE operation, or a chain of them with no product that could fuse with a sum.
constexpr std::string_view SINGLE_OPERATIONS =
    " _prelu_kernel _prelu_kernel_backward ceil floor frac leaky_relu leaky_relu_backward nextafter"
    " nll_loss2d_backward nll_loss_backward round trunc ";

// Each output adds its terms one after another.
constexpr std::string_view SEQUENTIAL_SUMS =
    " _upsample_nearest_exact1d_backward _upsample_nearest_exact2d_backward"
    " _upsample_nearest_exact3d_backward adaptive_max_pool2d_backward"
    " adaptive_max_pool3d_backward col2im max_pool3d_with_indices_backward"
    " reflection_pad1d_backward reflection_pad2d_backward reflection_pad3d_backward"
    " replication_pad1d_backward replication_pad2d_backward replication_pad3d_backward"
    " unfold_backward upsample_nearest1d_backward upsample_nearest2d_backward"
    " upsample_nearest3d_backward ";

constexpr std::string_view INTEGER_DRAWS = " random randperm ";

// What varies in these comes from calls to other ops.
constexpr std::string_view COMPOSITIONS =
    " hardtanh multinomial native_dropout native_dropout_backward rsub ";

// Complex numbers need products and sums.
constexpr std::string_view ON_REAL_NUMBERS = " abs cumprod cumsum mul reciprocal scatter sgn ";

constexpr std::string_view WATCHED = " _quantized aten mkl mkldnn onednn quantized sparse ";

constexpr std::string_view FOR_ANY_DEVICE =
    " aten::_batch_norm_no_update aten::_convolution aten::_grid_sampler_2d_cpu_fallback"
    " aten::_nnpack_spatial_convolution aten::convolution aten::convolution_backward"
    " aten::kaiser_window aten::mkldnn_convolution ";

bool lists(std::string_view names, std::string_view name) {
    return names.find(std::string(" ").append(name).append(" ")) != std::string_view::npos;
}

bool are_real(Arguments arguments) {
    return std::ranges::none_of(arguments, [](const c10::IValue &x) {
        return x.isComplexDouble() || (x.isTensor() && x.toTensor().is_complex());
    });
}

bool has_no_alpha(Arguments arguments) { return arguments.back().toScalar().equal(1); }
bool has_no_rounding(Arguments arguments) {
    return !arguments.back().isString() && are_real(arguments);
}

// max(x, dim) takes the first of equals, where max(x) may give either zero.
bool has_axis(Arguments arguments) { return arguments.size() > 1; }

bool has_no_single_probability(Arguments arguments) { return !arguments[1].isDouble(); }

} // namespace

bool is_always_kept(std::string_view name) {
    return std::ranges::any_of(std::array{ALLOCATIONS, MOVES, COMPARISONS, SINGLE_OPERATIONS,
                                          SEQUENTIAL_SUMS, INTEGER_DRAWS, COMPOSITIONS},
                               [&](std::string_view names) { return lists(names, name); });
}

Condition kept_when(std::string_view name) {
    if (name == "add" || name == "sub")
        return has_no_alpha;
    if (name == "div")
        return has_no_rounding;
    if (name == "max" || name == "min")
        return has_axis;
    if (name == "bernoulli")
        return has_no_single_probability;
    return lists(ON_REAL_NUMBERS, name) ? are_real : nullptr;
}

bool is_watched(std::string_view space) { return lists(WATCHED, space); }
bool computes_for_any_device(std::string_view name) { return lists(FOR_ANY_DEVICE, name); }

} // namespace isokern
