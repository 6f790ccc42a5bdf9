#include "ndarray.h"

#include "hosts.h"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>

namespace {

// Large results come from a pool. It aligns them for the kernels, and a reused buffer saves the
// page faults that cost more than an elementwise op. Small ones are quicker from NumPy's own cache.
constexpr size_t POOLED_BYTES = size_t{16} << 10;
constexpr size_t MAX_IDLE_BYTES = size_t{256} << 20;
ik_buffer_pool *pool; // never destroyed, since arrays may outlive the module

PyArray_Descr *descriptors[IK_C128 + 1];

PyArrayObject *as_array(nb::handle array) { return reinterpret_cast<PyArrayObject *>(array.ptr()); }
PyObject *as_object(PyArray_Descr *descriptor) { return reinterpret_cast<PyObject *>(descriptor); }

nb::object adopt(PyObject *created) {
    if (!created)
        throw nb::python_error();
    return nb::steal(created);
}

PyArray_Descr *new_descriptor(nb::handle dtype) {
    PyArray_Descr *descriptor = nullptr;
    if (!PyArray_DescrConverter(dtype.ptr(), &descriptor))
        throw nb::python_error();
    return descriptor;
}

ik_dtype dtype_of(PyArray_Descr *descriptor) {
    int number = descriptor->type_num;
    if (number == NPY_LONGLONG || number == NPY_ULONGLONG)
        number = number == NPY_LONGLONG ? NPY_INT64 : NPY_UINT64;
    for (int dtype = IK_C128; dtype >= IK_BOOL; dtype--)
        if (descriptors[dtype]->type_num == number)
            return static_cast<ik_dtype>(dtype);
    fail(PyExc_TypeError, "isokern has no dtype like %R", as_object(descriptor));
}

// Strides are in whole elements, which the fields of a structured array may not be.
bool has_native_elements(PyArrayObject *array) {
    npy_intp stride_bits = 0;
    for (int axis = 0; axis < PyArray_NDIM(array); axis++)
        if (PyArray_DIM(array, axis) > 1)
            stride_bits |= PyArray_STRIDE(array, axis);
    return PyArray_ISALIGNED(array) && PyArray_ISNOTSWAPPED(array) &&
           (stride_bits & (PyArray_ITEMSIZE(array) - 1)) == 0;
}

// With NULL data, NumPy allocates.
nb::object new_ndarray(const ik_strided_view &layout, void *data, int flags) {
    PyArray_Descr *descriptor = descriptors[layout.dtype];
    npy_intp strides[IK_MAX_NDIM];
    for (int32_t axis = 0; axis < layout.ndim; axis++)
        strides[axis] = layout.strides[axis] * PyDataType_ELSIZE(descriptor);
    Py_INCREF(as_object(descriptor));
    return adopt(PyArray_NewFromDescr(&PyArray_Type, descriptor, layout.ndim, layout.shape, strides,
                                      data, flags, nullptr));
}

} // namespace

void load_numpy() {
    if (PyArray_ImportNumPyAPI() < 0)
        throw nb::python_error();
    nb::module_::import_("ml_dtypes"); // registers the names that NumPy lacks
    int dtype = IK_BOOL;
    for (const char *name : {"bool", "uint8", "uint16", "uint32", "uint64", "int8", "int16",
                             "int32", "int64", "float8_e4m3fn", "float8_e5m2", "float16",
                             "bfloat16", "float32", "float64", "complex64", "complex128"})
        descriptors[dtype++] = new_descriptor(nb::str(name));
    check(ik_buffer_pool_create(&pool, MAX_IDLE_BYTES));
}

nb::object numpy_dtype(ik_dtype dtype) { return nb::borrow(as_object(descriptors[dtype])); }

ik_dtype dtype_from_numpy(nb::handle dtype) {
    PyArray_Descr *descriptor = new_descriptor(dtype);
    const nb::object owner = nb::steal(as_object(descriptor));
    if (!PyDataType_ISNOTSWAPPED(descriptor))
        fail(PyExc_TypeError, "%R is not in native byte order", owner.ptr());
    return dtype_of(descriptor);
}

bool is_ndarray(nb::handle value) { return PyArray_Check(value.ptr()); }

bool is_plain(nb::handle value) {
    return PyArray_CheckExact(value.ptr()) || PyArray_IsAnyScalar(value.ptr());
}

nb::object native_ndarray(nb::handle value) {
    nb::object array = adopt(reenter(PyArray_FromAny, value.ptr(), nullptr, 0, 0, 0, nullptr));
    PyArray_Descr *descriptor = PyArray_DESCR(as_array(array));
    if (descriptor->type_num == NPY_OBJECT && !is_ndarray(value))
        fail(PyExc_TypeError, "expected numbers that fit a dtype, not %.80R", value.ptr());
    descriptor = descriptors[dtype_of(descriptor)];
    check_elements(value);
    if (has_native_elements(as_array(array)))
        return array;
    Py_INCREF(as_object(descriptor));
    return adopt(reenter(PyArray_FromArray, as_array(array), descriptor, NPY_ARRAY_ENSURECOPY));
}

bool view_ndarray(View &view, nb::handle array) {
    check_elements(array);
    PyArrayObject *source = as_array(array);
    view.layout.dtype = dtype_of(PyArray_DESCR(source));
    if (!has_native_elements(source))
        return false;
    view.layout.data = PyArray_DATA(source);
    view.layout.ndim = PyArray_NDIM(source);
    const int size_log2 = __builtin_ctzll(PyArray_ITEMSIZE(source));
    for (int32_t axis = 0; axis < view.layout.ndim; axis++) {
        view.layout.shape[axis] = PyArray_DIM(source, axis);
        view.layout.strides[axis] = PyArray_STRIDE(source, axis) >> size_log2;
    }
    view.writable = PyArray_ISWRITEABLE(source);
    view.owner = nb::borrow(array);
    return true;
}

nb::object wrap_view(const View &view) {
    if (PyArray_CheckExact(view.owner.ptr()))
        return view.owner;
    nb::object array =
        new_ndarray(view.layout, view.layout.data, view.writable ? NPY_ARRAY_WRITEABLE : 0);
    if (PyArray_SetBaseObject(as_array(array), view.owner.inc_ref().ptr()) < 0)
        throw nb::python_error();
    return array;
}

void allocate_view(View &view, size_t bytes) {
    view.writable = true;
    if (bytes < POOLED_BYTES) {
        view.owner = new_ndarray(view.layout, nullptr, 0);
        view.layout.data = PyArray_DATA(as_array(view.owner));
        return;
    }
    check(ik_buffer_pool_acquire(pool, &view.layout.data, bytes, 0));
    view.owner = nb::capsule(view.layout.data,
                             [](void *memory) noexcept { ik_buffer_pool_release(pool, memory); });
    view.owner = wrap_view(view);
}
