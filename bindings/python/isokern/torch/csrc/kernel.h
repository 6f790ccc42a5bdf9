// Makes kernels of functions that take an op's own arguments, or the first few of them. An optional
// tensor is a Tensor that may be undefined, and an optional list is Ints that may be empty.
#pragma once

#include "formula.h"
#include <ATen/NativeFunctions.h>
#include <ATen/native/Resize.h>

namespace isokern {

// Leaves the value on the stack, in case the call is declined.
template <class T> decltype(auto) unbox(const c10::IValue &value) {
    if constexpr (std::is_same_v<T, Tensor>) {
        static const Tensor undefined;
        return static_cast<const Tensor &>(value.isNone() ? undefined : value.toTensor());
    } else if constexpr (std::is_same_v<T, at::OptionalTensorRef>) {
        return value.isNone() ? T() : T(value.toTensor());
    } else if constexpr (std::is_same_v<T, Ints> || std::is_same_v<T, at::IntArrayRef>) {
        return value.isNone() ? Ints() : value.toDimVector();
    } else if constexpr (std::is_same_v<T, at::OptionalIntArrayRef>) {
        return value.to<c10::OptionalArray<int64_t>>();
    } else if constexpr (std::is_same_v<T, at::OptionalScalarRef>) {
        struct Owner {
            std::optional<Scalar> scalar;
            operator T() const { return scalar ? T(*scalar) : T(); }
        };
        return Owner{value.to<std::optional<Scalar>>()};
    } else if constexpr (std::is_same_v<T, double>) {
        require(!value.isComplexDouble(), "a real number");
        return value.toScalar().toDouble();
    } else {
        return value.to<T>();
    }
}

template <class... T> struct Types {};
template <class R, class C, class... P> Types<std::decay_t<P>...> parameters(R (C::*)(P...));
template <class R, class C, class... P> Types<std::decay_t<P>...> parameters(R (C::*)(P...) const);
template <class R, class... P> Types<std::decay_t<P>...> parameters(R (*)(P...));
template <class F> auto parameters(const F &) -> decltype(parameters(&F::operator()));
template <class F> using Parameters = decltype(parameters(std::declval<F>()));
template <class First, class... T> Types<T...> but_first(Types<First, T...>);

template <class F, class... T> auto call_unboxed(const F &f, Types<T...>, Arguments arguments) {
    return [&]<size_t... i>(std::index_sequence<i...>) { return f(unbox<T>(arguments[i])...); }
    (std::index_sequence_for<T...>());
}

// Runs f(call, arguments...), which fills the call's results.
template <class F> Kernel with_call(F f) {
    return {[f](Call &call) {
        call_unboxed([&](auto &&...arguments) { f(call, arguments...); },
                     decltype(but_first(Parameters<F>())){}, call.arguments);
    }};
}

// Makes a result of the call in this shape, as PyTorch does.
void set_result(Call &call, size_t index, at::IntArrayRef shape, at::IntArrayRef strides,
                at::TensorOptions options);

// A structured op's own checks, promotion and layout. Some releases also pass names.
template <class Meta, class... Names> class Prepared final : public Meta {
  public:
    explicit Prepared(Call &call) : call(call) {
        call_unboxed([&](auto &&...arguments) { this->meta(arguments...); },
                     Parameters<decltype(&Meta::meta)>{}, call.arguments);
    }

    const Tensor &maybe_get_output(int64_t index) override {
        call.results.resize(std::max<size_t>(call.results.size(), index + 1));
        return call.results[index];
    }

    void set_output_raw_strided(int64_t index, at::IntArrayRef shape, at::IntArrayRef strides,
                                at::TensorOptions options, Names... names) override {
        set_result(call, index, shape, strides, options);
        if constexpr (std::is_base_of_v<at::TensorIteratorBase, Meta>)
            Meta::set_output_raw_strided(index, shape, strides, options, names...);
    }

    void set_output_strided(int64_t index, at::IntArrayRef shape, at::IntArrayRef strides,
                            at::TensorOptions options, Names... names) override {
        set_output_raw_strided(index, shape, strides, options, names...);
    }

  private:
    Call &call;
};

template <class Meta, class... Names>
Prepared<Meta, Names...>
prepare(Call &call,
        void (at::impl::MetaBase::* /*to deduce Names*/)(int64_t, at::IntArrayRef, at::IntArrayRef,
                                                         at::TensorOptions, Names...)) {
    return Prepared<Meta, Names...>(call);
}

template <class Meta> auto prepare(Call &call) {
    return prepare<Meta>(call, &at::impl::MetaBase::set_output_raw_strided);
}

using Results = c10::SmallVector<Tensor, 3>;

// Runs f(results, arguments...) once PyTorch has checked the arguments and made the results.
template <class Meta, class F> Kernel structured(F f) {
    return {[f](Call &call) {
        prepare<Meta>(call);
        call_unboxed([&](auto &&...arguments) { f(call.results, arguments...); },
                     decltype(but_first(Parameters<F>())){}, call.arguments);
    }};
}

// Gives the call these results, or copies them into the ones that it has.
void deliver(Call &call, Results results);

// Runs f(arguments...), which returns its Results. It must decline whatever PyTorch would refuse.
template <class F> Kernel functional(F f) {
    return {[f](Call &call) { deliver(call, {call_unboxed(f, Parameters<F>{}, call.arguments)}); }};
}

// The arguments of an elementwise op, in the dtype to which PyTorch promotes them.
class Promoted {
  public:
    Promoted(Arguments arguments, ScalarType type);
    operator Arguments() const { return converted.empty() ? given : converted; }

  private:
    Arguments given;
    std::vector<c10::IValue> converted; // if any needs it
};

enum class Numbers : uint8_t { real, complex_too };

// Evaluates formula(arguments...), where a tensor or a number may be taken as an Expr.
template <class Meta, class F> Kernel pointwise(F formula, Numbers numbers = Numbers::real) {
    return {[=](Call &call) {
        auto iterator = prepare<Meta>(call);
        const ScalarType type = iterator.common_dtype();
        require(is_float(type) || (numbers == Numbers::complex_too && at::isComplexType(type)),
                "real floats");
        evaluate(iterator.output(),
                 call_unboxed(formula, Parameters<F>{}, Promoted(call.arguments, type)));
        iterator.cast_outputs();
    }};
}

template <> inline decltype(auto) unbox<Expr>(const c10::IValue &value) {
    return value.isNone()     ? Expr()
           : value.isTensor() ? Expr(Held(value.toTensor()))
                              : Expr(value.toScalar());
}

// The checks and layout of elementwise ops that PyTorch has not structured.
struct Unary : at::TensorIteratorBase {
    void meta(const Tensor &x) { build_borrowing_unary_op(maybe_get_output(), x); }
};

struct Binary : at::TensorIteratorBase {
    void meta(const Tensor &a, const Tensor &b) {
        build_borrowing_binary_op(maybe_get_output(), a, b);
    }
};

inline Kernel even_on_integers(Kernel kernel) {
    kernel.varies_on_integers = true;
    return kernel;
}

} // namespace isokern
