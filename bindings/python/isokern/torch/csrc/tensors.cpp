#include "tensors.h"

#include <ATen/Dispatch.h>
#include <cstring>
#include <mutex>

namespace isokern {
namespace {

bool is_aligned(const void *data, const Tensor &x) {
    return !(reinterpret_cast<uintptr_t>(data) & ((x.element_size() >> x.is_complex()) - 1));
}

// Parameters that are mapped from a file move once, or every call would have to copy them.
// Returns whether x is now aligned.
bool align_parameter(const Tensor &x) {
    static std::mutex mutex;
    // Never freed, since another thread may still be reading.
    static auto &vacated = *new std::vector<at::DataPtr>;
    const std::scoped_lock lock(mutex);
    const at::Storage &storage = x.storage();
    if (!(x.is_view() ? x._base() : x).requires_grad() || is_aligned(storage.data(), x))
        return is_aligned(x.const_data_ptr(), x);
    at::DataPtr moved = c10::GetCPUAllocator()->allocate(storage.nbytes());
    std::memcpy(moved.get(), storage.data(), storage.nbytes());
    vacated.push_back(storage.set_data_ptr(std::move(moved)));
    return true;
}

} // namespace

void check(ik_status status) {
    if (status != IK_OK)
        throw Declined{ik_last_error()};
}

ik_dtype dtype_of(ScalarType type) {
    static constexpr std::pair<ScalarType, ik_dtype> DTYPES[] = {
        {at::kFloat, IK_F32},  {at::kBFloat16, IK_BF16},    {at::kHalf, IK_F16},
        {at::kDouble, IK_F64}, {at::kLong, IK_I64},         {at::kBool, IK_BOOL},
        {at::kInt, IK_I32},    {at::kShort, IK_I16},        {at::kChar, IK_I8},
        {at::kByte, IK_U8},    {at::kComplexFloat, IK_C64}, {at::kComplexDouble, IK_C128}};
    for (const auto &[theirs, ours] : DTYPES)
        if (theirs == type)
            return ours;
    throw Declined{c10::str("it needs another dtype than ", type)};
}

bool is_float(ScalarType type) { return at::isFloatingType(type) && c10::elementSize(type) > 1; }

void require_floats(Tensors tensors) {
    const ScalarType type = tensors.begin()->get().scalar_type();
    require(is_float(type), "real floats");
    for (const Tensor &x : tensors)
        require(!x.defined() || x.scalar_type() == type, "one dtype");
}

double rounded(ScalarType type, double x) {
    return AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, type, "rounded", [&] {
        return static_cast<double>(rounded<scalar_t>(x));
    });
}

View::View(Held tensor, bool is_written, at::OptionalIntArrayRef shape) : owner(std::move(tensor)) {
    if (!owner->defined())
        return;
    require(owner->is_cpu() && owner->layout() == at::kStrided, "strided tensors on the CPU");
    const bool is_lazy = owner->is_conj() || owner->is_neg() || owner->_is_zerotensor();
    require(!is_written || !is_lazy, "a plain output");
    if (!is_written &&
        (is_lazy || (!is_aligned(owner->const_data_ptr(), *owner) && !align_parameter(*owner))))
        owner = owner->clone();
    if (shape)
        reshape(*shape, is_written);
    const at::IntArrayRef sizes = shape ? extents : owner->sizes();
    // Asking to write would copy a tensor that is shared until it changes.
    view = {is_written ? owner->mutable_data_ptr() : const_cast<void *>(owner->const_data_ptr()),
            dtype_of(owner->scalar_type()), static_cast<int32_t>(sizes.size()), sizes.data()};
    if (!owner->is_contiguous())
        view.strides = shape ? strides.data() : owner->strides().data();
}

void View::reshape(at::IntArrayRef shape, bool is_written) {
    extents.assign(shape.begin(), shape.end());
    require(c10::multiply_integers(extents) == owner->numel(), "operands whose shapes agree");
    if (owner->is_contiguous())
        return;
    const std::optional<Ints> fitted =
        at::detail::computeStride(owner->sizes(), owner->strides(), extents);
    require(fitted || !is_written, "a plain output");
    if (fitted)
        strides = *fitted;
    else
        owner = owner->contiguous();
}

Number::Number(const Scalar &value, ScalarType type) : view{nullptr, dtype_of(type)} {
    require(!value.isComplex() || at::isComplexType(type), "a real number");
    if (c10::toRealValueType(type) == at::kDouble)
        number.wide = value.toComplexDouble();
    else
        number.narrow = c10::complex<float>(value.toComplexDouble());
}

} // namespace isokern
