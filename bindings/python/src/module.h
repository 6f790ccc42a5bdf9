// What every file of the extension module shares: errors, contexts and the way to define a
// function.
#pragma once

#include <isokern/isokern.h>
#include <nanobind/nanobind.h>
#include <unistd.h>
#include <utility>

namespace nb = nanobind;

[[noreturn]] void raise_last_error(ik_status status);

inline void check(ik_status status) {
    if (status != IK_OK)
        raise_last_error(status);
}

// Raises a Python exception, with the conversions of PyErr_Format.
template <class... Values>
[[noreturn]] void fail(nb::handle type, const char *format, Values... values) {
    PyErr_Format(type.ptr(), format, values...);
    throw nb::python_error();
}

// For any call that may take the GIL back, as all Python code may. While Python exits, that ends a
// daemon thread with pthread_exit, whose unwinding would drop references without the GIL and then
// abort. So the thread sleeps here until the process ends, as it does from Python 3.14 on.
template <class Function, class... Args> auto reenter(Function function, const Args &...args) {
    try {
        return function(args...);
    } catch (const std::exception &) {
        throw;
    } catch (...) {
        for (;;)
            pause();
    }
}

// Calls a function of the library without the GIL.
template <class Function, class... Args> void run(Function function, const Args &...args) {
    PyThreadState *thread = PyEval_SaveThread();
    const ik_status status = function(args...);
    reenter(PyEval_RestoreThread, thread);
    check(status);
}

// The C context of an isokern.Context, or NULL for None.
const ik_context *context_of(nb::handle ctx);

template <class Function, size_t... Index>
void define(nb::module_ &module, const char *name, Function function,
            std::index_sequence<Index...> /*parameters*/) {
    module.def(name, function, (void(Index), nb::arg().none())...);
}

// Defines a function of positional arguments, any of which may be None.
template <class Return, class... Args>
void define(nb::module_ &module, const char *name, Return (*function)(Args...)) {
    define(module, name, function, std::index_sequence_for<Args...>());
}

void define_elementwise(nb::module_ &module);
void define_attention(nb::module_ &module);
void define_ops(nb::module_ &module);
void define_products(nb::module_ &module);
void define_quantized(nb::module_ &module);
