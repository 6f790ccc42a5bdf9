// The structs are those of DLPack's specification, as far as this file reads them.
#include "dlpack.h"

#include "hosts.h"
#include <algorithm>
#include <isokern/dlpack_untyped.h>
#include <nanobind/ndarray.h>

namespace {

struct Unversioned {
    nb::dlpack::dltensor tensor;
    void *manager;
    void (*deleter)(Unversioned *);
};

struct Versioned {
    uint32_t major, minor;
    void *manager;
    void (*deleter)(Versioned *);
    uint64_t flags;
    nb::dlpack::dltensor tensor;
};

struct ExchangeApi {
    uint32_t major, minor;
    const ExchangeApi *older;
    void (*allocate)();
    int (*export_tensor)(void *object, Versioned **out);
};

constexpr uint64_t READ_ONLY = 1, IS_COPY = 2;

void describe(View &view, const nb::dlpack::dltensor &source) {
    // The library refuses misaligned data, which weights mapped from a file often are.
    nb::dlpack::dltensor aligned = source;
    const size_t excess = (reinterpret_cast<uintptr_t>(source.data) + source.byte_offset) % 8;
    aligned.data = static_cast<char *>(source.data) + source.byte_offset - excess;
    aligned.byte_offset = 0;
    ik_tensor tensor;
    check(ik_from_dlpack_untyped(&tensor, &aligned));
    check(ik_slice_view(&view.layout, &tensor, 0, nullptr));
    view.layout.data = static_cast<char *>(view.layout.data) + excess;
    view.misaligned = excess % (tensor.dtype == IK_C64 ? 4 : ik_dtype_size(tensor.dtype)) != 0;
    // PyTorch reads a memory format from strides that the library would set to 0.
    if (tensor.strides)
        std::copy_n(tensor.strides, tensor.ndim, view.layout.strides);
}

void describe(View &view, const Versioned &managed) {
    if (managed.major != 1)
        fail(PyExc_TypeError, "the tensor follows DLPack %u, not 1", managed.major);
    describe(view, managed.tensor);
    view.writable = !(managed.flags & (READ_ONLY | IS_COPY));
}

// PyTorch's quick way: a C function, where __dlpack__ takes several microseconds of Python.
bool view_through_exchange_api(View &view, nb::handle value) {
    static const nb::handle name = PyUnicode_InternFromString("__dlpack_c_exchange_api__");
    const nb::object capsule = nb::getattr(value.type(), name, nb::none());
    if (!PyCapsule_IsValid(capsule.ptr(), "dlpack_exchange_api"))
        return false;
    const auto *api = static_cast<const ExchangeApi *>(nb::borrow<nb::capsule>(capsule).data());
    if (api->major != 1)
        return false;
    check_producer(value);
    Versioned *managed = nullptr;
    if (api->export_tensor(value.ptr(), &managed) != 0)
        throw nb::python_error();
    view.owner = nb::capsule(managed, [](void *pointer) noexcept {
        auto *owned = static_cast<Versioned *>(pointer);
        if (owned->deleter)
            owned->deleter(owned);
    });
    describe(view, *managed);
    return true;
}

nb::object export_capsule(nb::handle value) {
    const nb::object method = value.attr("__dlpack__");
    try {
        const nb::tuple version = nb::make_tuple(1, 1);
        return reenter([&] { return method(nb::arg("max_version") = version); });
    } catch (nb::python_error &error) {
        if (!error.matches(PyExc_TypeError))
            throw;
    }
    return reenter(
        nb::handle(method)); // the specification's way to reach a producer older than 1.0
}

// The capsule keeps its name, and so calls the tensor's deleter itself.
void view_through_capsule(View &view, nb::handle value) {
    check_producer(value);
    view.owner = export_capsule(value);
    PyObject *capsule = view.owner.ptr();
    if (PyCapsule_IsValid(capsule, "dltensor_versioned")) {
        describe(view,
                 *static_cast<Versioned *>(PyCapsule_GetPointer(capsule, "dltensor_versioned")));
    } else if (PyCapsule_IsValid(capsule, "dltensor")) {
        describe(view,
                 static_cast<Unversioned *>(PyCapsule_GetPointer(capsule, "dltensor"))->tensor);
        view.unversioned = true;
    } else {
        fail(PyExc_TypeError, "__dlpack__ returned %R, not a DLPack capsule", capsule);
    }
}

} // namespace

bool view_dlpack(View &view, nb::handle value) {
    try {
        if (!view_through_exchange_api(view, value)) {
            if (!nb::hasattr(value, "__dlpack__"))
                return false;
            view_through_capsule(view, value);
        }
    } catch (nb::python_error &error) {
        if (!error.matches(PyExc_BufferError) && !error.matches(PyExc_RuntimeError))
            throw;
        const nb::object summary = nb::str(error.value()).attr("partition")("\n")[0];
        nb::raise_from(error, PyExc_TypeError, "this %s is not a dense tensor in CPU memory: %U",
                       nb::inst_name(value).c_str(), summary.ptr());
    }
    return true;
}
