// NumPy's C API, which only ndarray.cpp sees.
#pragma once

#include "view.h"

void load_numpy();

nb::object numpy_dtype(ik_dtype dtype);

// Takes what numpy.dtype takes.
ik_dtype dtype_from_numpy(nb::handle dtype);

bool is_ndarray(nb::handle value);

// A number, or an ndarray that is not of a subclass.
bool is_plain(nb::handle value);

// numpy.asarray, but as an aligned copy in native byte order if the elements are not so already.
nb::object native_ndarray(nb::handle value);

// False, with no view, if the elements are misaligned or in the other byte order.
bool view_ndarray(View &view, nb::handle array);

// An ndarray of the view's memory.
nb::object wrap_view(const View &view);

// Makes the view's owner a new ndarray with the view's dtype, shape and dense strides.
void allocate_view(View &view, size_t bytes);
