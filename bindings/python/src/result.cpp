#include "result.h"

#include "hosts.h"
#include "ndarray.h"
#include "promotion.h"
#include <algorithm>

namespace {

nb::tuple as_tuple(const ik_shape &shape) {
    nb::list extents;
    for (int32_t axis = 0; axis < shape.ndim; axis++)
        extents.append(shape.extents[axis]);
    return nb::tuple(extents);
}

} // namespace

Result::Result(const ik_context *context, nb::handle destination, ik_dtype dtype,
               const ik_shape &shape, const ik_tensor *like)
    : ctx(context), out(destination),
      given(out.is_none() ? Operand() : Operand(out, Operand::output)) {
    if (given) {
        if (!std::equal(shape.extents, shape.extents + shape.ndim, given->shape,
                        given->shape + given->ndim))
            fail(PyExc_ValueError, "out has the shape %R, but the result has %R",
                 as_tuple(given.shape()).ptr(), as_tuple(shape).ptr());
        if (!casts_within_kind(dtype, given->dtype))
            fail(PyExc_TypeError, "out has the dtype %S, which cannot take a result of %S",
                 numpy_dtype(given->dtype).ptr(), numpy_dtype(dtype).ptr());
        is_direct = given->dtype == dtype;
    }
    if (!is_direct)
        created.allocate(dtype, shape, like);
}

nb::object Result::finish() const {
    if (!given)
        return created.array();
    if (!is_direct)
        run(ik_cast, ctx, given, created, 0);
    after_write(out);
    return nb::borrow(out);
}

const ik_tensor *if_channels_last(const Operand &x) {
    const int64_t *step = x->strides;
    const bool is_last = x->ndim == 4 && step[1] == 1 && step[1] < step[3] && step[3] <= step[2] &&
                         step[2] <= step[0];
    static constexpr int64_t strides[] = {4, 1, 3, 2};
    static constexpr ik_tensor channels_last = {nullptr, IK_F32, 4, nullptr, strides};
    return is_last ? &channels_last : nullptr;
}
