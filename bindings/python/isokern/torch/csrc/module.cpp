// isokern.torch's view of the backend.
#include "router.h"
#include "session.h"
#include <map>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace isokern {
namespace {

namespace py = pybind11;

std::vector<std::string> op_names;

void raise_unsupported(const std::string &message) {
    const py::gil_scoped_acquire lock;
    PyErr_SetString(py::module_::import("isokern.torch").attr("UnsupportedOpError").ptr(),
                    message.c_str());
    throw py::error_already_set();
}

std::shared_ptr<Session> make_session(const std::string &isa, int32_t threads, bool reproducible,
                                      bool strict) {
    ik_context_options options = {.size = sizeof options,
                                  .engine =
                                      reproducible ? IK_ENGINE_REPRODUCIBLE : IK_ENGINE_FASTEST,
                                  .threads = threads};
    TORCH_CHECK(ik_isa_from_name(&options.isa, isa.c_str()) == IK_OK, ik_last_error());
    return std::make_shared<Session>(options, strict, op_names.size());
}

template <std::atomic<int64_t> Session::Counts::*which>
auto counts_by_name(const Session &session) {
    std::map<std::string, int64_t> counts;
    for (size_t i = 0; i < op_names.size(); i++)
        if (const int64_t count = session.counts[i].*which)
            counts[op_names[i]] = count;
    return counts;
}

} // namespace

PYBIND11_MODULE(_backend, module) {
    for (const auto serve_family :
         {serve_activations, serve_arithmetic, serve_attention, serve_convolutions, serve_indexing,
          serve_losses, serve_lstm, serve_norms, serve_pooling, serve_products, serve_random,
          serve_reductions, serve_resampling})
        serve_family();
    op_names = install_router(raise_unsupported);

    py::class_<Session, std::shared_ptr<Session>>(module, "Session", py::module_local())
        .def(py::init(&make_session))
        .def("open_on_thread", Session::open_on_thread)
        .def("close", [](Session &session) { session.is_closed = true; })
        .def("routed", counts_by_name<&Session::Counts::routed>)
        .def("fallbacks", counts_by_name<&Session::Counts::fallbacks>);
    module.def("set_for_process", Session::set_for_process, py::return_value_policy::reference);
    module.def("is_on", [] { return Session::current() != nullptr; });
}

} // namespace isokern
