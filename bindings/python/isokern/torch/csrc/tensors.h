// PyTorch's tensors as isokern's.
#pragma once

#include "router.h"
#include "session.h"
#include <ATen/ATen.h>
#include <ATen/EmptyTensor.h>
#include <ATen/OpMathType.h>
#include <c10/core/CPUAllocator.h>

namespace isokern {

using at::Scalar;
using at::ScalarType;
using at::Tensor;
using Ints = at::DimVector;
using Tensors = std::initializer_list<std::reference_wrapper<const Tensor>>;

// Declines a call that isokern refuses, which has then written nothing.
void check(ik_status status);

ik_dtype dtype_of(ScalarType type);

// f16, bf16, f32 or f64: the floats for which PyTorch has arithmetic.
bool is_float(ScalarType type);

// Requires that of the first tensor, and its dtype of any other that is defined.
void require_floats(Tensors tensors);

// In which PyTorch computes: f32 for the narrow floats.
inline ScalarType wide(const Tensor &x) { return at::toOpMathType(x.scalar_type()); }

// To a float dtype. PyTorch rounds f64 to f16 once on Arm and twice on x86, so this goes by f32.
template <class T> T rounded(double x) {
    return static_cast<T>(static_cast<at::opmath_type<T>>(x));
}
double rounded(ScalarType type, double x);

// Borrows a named tensor, and keeps a temporary. Counting references is much of a small op's time.
class Held {
  public:
    Held() = default;
    Held(const Tensor &x) : tensor(c10::MaybeOwned<Tensor>::borrowed(x)) {}
    Held(Tensor &&x) : tensor(c10::MaybeOwned<Tensor>::owned(std::move(x))) {}
    const Tensor &operator*() const { return *tensor; }
    const Tensor *operator->() const { return &*tensor; }

  private:
    c10::MaybeOwned<Tensor> tensor = c10::MaybeOwned<Tensor>::owned(std::in_place);
};

// An argument of a call to isokern. That of an undefined tensor is NULL.
class View {
  public:
    // With a shape, it is a reshaped view, or for an input that allows none, a copy.
    View(Held tensor, bool is_written, at::OptionalIntArrayRef shape = std::nullopt);
    View(const View &) = delete;
    operator const ik_tensor *() const { return owner->defined() ? &view : nullptr; }

  private:
    void reshape(at::IntArrayRef shape, bool is_written);

    Held owner;            // or a copy of an input that isokern cannot read where it is
    Ints extents, strides; // if it is reshaped
    ik_tensor view{};
};

inline View in(Held x, at::OptionalIntArrayRef shape = std::nullopt) {
    return {std::move(x), false, shape};
}
inline View out(Held x, at::OptionalIntArrayRef shape = std::nullopt) {
    return {std::move(x), true, shape};
}

// A number as a tensor of rank 0, in a dtype of f32 or f64 parts.
class Number {
  public:
    Number(const Scalar &value, ScalarType type);
    operator const ik_tensor *() {
        view.data = &number;
        return &view;
    }

  private:
    union { // a real number is its first part
        c10::complex<double> wide;
        c10::complex<float> narrow;
    } number{};
    ik_tensor view{};
};

// Over all of a real tensor.
inline double reduced_to_number(ik_reduce_op op, const Tensor &x) {
    double value = 0;
    const ik_tensor result = {&value, IK_F64};
    check(ik_reduce(context(), op, &result, in(x), 0, nullptr, IK_REDUCE_ALL_AXES));
    return value;
}

// PyTorch lets axis 0 stand for the missing axis of a tensor of rank 0.
inline Tensor with_axis(const Tensor &x) { return x.dim() ? x : x.unsqueeze(0); }
inline int32_t axis_of(const Tensor &x, int64_t dim) {
    return static_cast<int32_t>(at::maybe_wrap_dim(dim, x.dim()));
}

inline Tensor empty_if(bool wanted, at::IntArrayRef shape, ScalarType type,
                       at::MemoryFormat format = at::MemoryFormat::Contiguous) {
    return wanted ? Tensor(at::detail::empty_cpu(shape, type, false, format)) : Tensor();
}

inline Tensor empty(at::IntArrayRef shape, ScalarType type,
                    at::MemoryFormat format = at::MemoryFormat::Contiguous) {
    return empty_if(true, shape, type, format);
}

inline uint32_t flag_if(bool condition, uint32_t flag) { return condition ? flag : 0; }

// PyTorch takes one value for all of a window's axes.
inline std::array<int64_t, 2> pair_of(const Ints &values) {
    return {values.front(), values.back()};
}

} // namespace isokern
