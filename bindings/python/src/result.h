// Where a call writes: a new array, the caller's `out`, or a new array that is then cast into
// `out`.
#pragma once

#include "operand.h"

class Result {
  public:
    // `destination` may be None. A new array has the order of `like`'s axes; see Operand::allocate.
    Result(const ik_context *context, nb::handle destination, ik_dtype dtype, const ik_shape &shape,
           const ik_tensor *like = nullptr);

    operator const ik_tensor *() const { return is_direct ? given : created; }

    // The object to return, once the tensor is written.
    nb::object finish() const;

    // Calls function(ctx, tensor, args...) and finishes.
    template <class Function, class... Args>
    nb::object compute(Function function, const Args &...args) const {
        run(function, ctx, *this, args...);
        return finish();
    }

    // The same for the functions that take an op before their output.
    template <class Op, class... Parameters, class... Args>
    nb::object compute_op(ik_status (*function)(const ik_context *, Op, Parameters...), int op,
                          const Args &...args) const {
        run(function, ctx, static_cast<Op>(op), *this, args...);
        return finish();
    }

  private:
    const ik_context *ctx;
    nb::handle out;
    Operand given, created;
    bool is_direct = false;
};

// As in PyTorch, a channels-last image gives a channels-last result. This is its `like`, or NULL.
const ik_tensor *if_channels_last(const Operand &x);

// The shape that a function of the library computes.
template <class Function, class... Args>
ik_shape shape_from(Function function, const Args &...args) {
    ik_shape shape;
    check(function(&shape, args...));
    return shape;
}
