#include "operand.h"

#include "dlpack.h"
#include "hosts.h"
#include "ndarray.h"
#include "promotion.h"
#include <algorithm>
#include <numeric>

namespace {

nb::handle scalar_overflow_error;

// Sets dense strides, and returns the size in bytes.
size_t lay_out(ik_strided_view &layout, const ik_tensor *like) {
    int32_t order[IK_MAX_NDIM];
    std::iota(order, order + layout.ndim, 0);
    if (like)
        std::sort(order, order + layout.ndim, [&](int32_t a, int32_t b) {
            const int64_t step_a = std::abs(like->strides[a]), step_b = std::abs(like->strides[b]);
            return step_a != step_b ? step_a > step_b : a < b;
        });
    const auto size = static_cast<int64_t>(ik_dtype_size(layout.dtype));
    int64_t count = 1, span = size;
    for (int32_t i = layout.ndim - 1; i >= 0; i--) {
        const int64_t extent = layout.shape[order[i]];
        if (extent < 0)
            fail(PyExc_ValueError, "a shape cannot have the extent %lld", (long long)extent);
        layout.strides[order[i]] = span / size;
        if (__builtin_mul_overflow(span, std::max<int64_t>(extent, 1), &span))
            fail(PyExc_MemoryError, "%s", "the result would take more than 2^63 bytes");
        count *= extent;
    }
    return count * size;
}

} // namespace

void load_operand_errors(nb::module_ &module) {
    // NumPy raises the first base, and every other bad value here is the second.
    const nb::tuple bases =
        nb::make_tuple(nb::handle(PyExc_OverflowError), nb::handle(PyExc_ValueError));
    scalar_overflow_error =
        PyErr_NewException("isokern._native.ScalarOverflowError", bases.ptr(), nullptr);
    module.attr("ScalarOverflowError") = scalar_overflow_error;
}

Operand::Operand(nb::handle value, Role role) {
    if (role == optional_input && value.is_none())
        return;
    if (role == output)
        view_output(value);
    else if (role != promoted_input || !view_python_number(value))
        view_input(value);
    ik_view_tensor(&tensor, &view.layout);
}

Operand::Operand(nb::handle value, ik_dtype dtype, const ik_context *ctx, Role role)
    : Operand(value, role) {
    if (tensor.dtype)
        convert(dtype, ctx);
}

void Operand::view_input(nb::handle value) {
    if (!(is_ndarray(value) ? view_ndarray(view, value) : view_dlpack(view, value)))
        view_ndarray(view, native_ndarray(value));
    else if (view.misaligned)
        view_ndarray(view, native_ndarray(wrap_view(view)));
}

void Operand::view_output(nb::handle value) {
    if (!is_ndarray(value) && !view_dlpack(view, value))
        fail(PyExc_TypeError, "the output must be an array or a DLPack tensor, not %s",
             nb::inst_name(value).c_str());
    if (is_ndarray(value) ? !view_ndarray(view, value) : view.misaligned)
        fail(PyExc_ValueError, "%s", "the output is misaligned, or not in native byte order");
    const bool is_pytorchs = !is_ndarray(value) && before_write(value);
    if (view.unversioned && is_pytorchs) // whose tensors are all writable
        view.writable = true;
    else if (view.unversioned)
        fail(PyExc_ValueError,
             "the output may be read-only: a %s exports DLPack before 1.0, which cannot say",
             nb::inst_name(value).c_str());
    if (!view.writable)
        fail(PyExc_ValueError, "%s", "the output is read-only");
}

bool Operand::view_python_number(nb::handle value) {
    PyObject *object = value.ptr();
    if (PyFloat_CheckExact(object)) {
        number.parts[0] = PyFloat_AsDouble(object);
        view.layout.dtype = IK_F64;
    } else if (PyComplex_CheckExact(object)) {
        number.parts[0] = PyComplex_RealAsDouble(object);
        number.parts[1] = PyComplex_ImagAsDouble(object);
        view.layout.dtype = IK_C128;
    } else if (PyLong_CheckExact(object)) {
        int beyond_i64 = 0;
        number.integer = PyLong_AsLongLongAndOverflow(object, &beyond_i64);
        if (beyond_i64)
            huge_int = value;
        view.layout.dtype = IK_I64;
    } else {
        return false;
    }
    view.layout.data = &number;
    view.layout.ndim = 0;
    weak = true;
    return true;
}

bool Operand::overflows(ik_dtype dtype) const {
    if (!weak || tensor.dtype != IK_I64 || kind_of(dtype) != Kind::integer)
        return false;
    if (huge_int)
        return dtype != IK_U64 || huge_int < nb::int_(0) || huge_int > nb::int_(UINT64_MAX);
    const size_t bits = 8 * ik_dtype_size(dtype);
    if (is_signed(dtype))
        return number.integer >> (bits - 1) != number.integer >> 63;
    return number.integer < 0 || number.integer >> (bits - 1) > 1;
}

bool Operand::is_rounded_by(ik_dtype dtype, const ik_context *ctx) const {
    if (!weak || !is_narrow(dtype))
        return false;
    float wide = 0, restored = 0;
    uint16_t narrow = 0;
    const ik_tensor as_wide = {&wide, IK_F32}, as_narrow = {&narrow, dtype},
                    as_restored = {&restored, IK_F32};
    check(ik_cast(ctx, &as_wide, &tensor, 0));
    check(ik_cast(ctx, &as_narrow, &tensor, 0));
    check(ik_cast(ctx, &as_restored, &as_narrow, 0));
    return huge_int || restored != wide;
}

void Operand::convert(ik_dtype dtype, const ik_context *ctx) {
    if (overflows(dtype)) {
        const nb::object value = huge_int ? nb::borrow(huge_int) : nb::int_(number.integer);
        fail(scalar_overflow_error, "the Python integer %R does not fit %S", value.ptr(),
             numpy_dtype(dtype).ptr());
    }
    if (huge_int && dtype == IK_U64) {
        number.integer = static_cast<int64_t>(nb::cast<uint64_t>(huge_int));
    } else if (huge_int) {
        number.parts[0] = static_cast<double>(nb::float_(huge_int));
        tensor.dtype = view.layout.dtype = IK_F64;
    }
    huge_int = {};
    if (dtype == tensor.dtype)
        return;
    if (weak) {
        const Number value = number;
        const ik_tensor source = {const_cast<Number *>(&value), tensor.dtype};
        tensor.dtype = view.layout.dtype = dtype;
        check(ik_cast(ctx, &tensor, &source, 0));
        return;
    }
    Operand converted;
    converted.allocate(dtype, shape(), is_permuted(tensor) ? &tensor : nullptr);
    run(ik_cast, ctx, converted, &tensor, 0);
    view = std::move(converted.view);
    ik_view_tensor(&tensor, &view.layout);
}

void Operand::allocate(ik_dtype dtype, const ik_shape &shape, const ik_tensor *like) {
    view.layout.dtype = dtype;
    view.layout.ndim = shape.ndim;
    std::copy_n(shape.extents, shape.ndim, view.layout.shape);
    allocate_view(view, lay_out(view.layout, like));
    ik_view_tensor(&tensor, &view.layout);
}

ik_shape Operand::shape() const {
    ik_shape shape;
    shape.ndim = tensor.ndim;
    std::copy_n(tensor.shape, tensor.ndim, shape.extents);
    return shape;
}

nb::object Operand::array() const { return wrap_view(view); }

bool is_permuted(const ik_tensor &tensor) {
    bool row_major = true;
    int64_t outer_step = INT64_MAX;
    for (int32_t axis = 0; axis < tensor.ndim; axis++) {
        if (tensor.shape[axis] == 1)
            continue;
        const int64_t step = std::abs(tensor.strides[axis]);
        if (step == 0)
            return false;
        row_major = row_major && step <= outer_step;
        outer_step = step;
    }
    return !row_major;
}
