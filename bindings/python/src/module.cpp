// isokern._native: the C API on Python objects. Arguments keep C's order: context, output, inputs,
// parameters. The Python layer gives them NumPy's and PyTorch's names and defaults.
#include "module.h"

#include "hosts.h"
#include "ndarray.h"
#include "operand.h"
#include "promotion.h"
#include <memory>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

namespace {

#define NAMED(constant) \
    { #constant, IK_##constant }
// clang-format off
constexpr std::pair<const char *, int> CONSTANTS[] = {
    NAMED(SUM), NAMED(PROD), NAMED(MEAN), NAMED(MAX), NAMED(MIN), NAMED(ANY), NAMED(ALL),
    NAMED(LOGSUMEXP), NAMED(ARGMAX), NAMED(ARGMIN), NAMED(SCAN_SUM), NAMED(SCAN_PROD),
    NAMED(SCAN_MAX), NAMED(SCAN_MIN), NAMED(SCAN_LOGADDEXP),

    NAMED(REDUCE_KEEP_DIMS), NAMED(REDUCE_IGNORE_NAN), NAMED(SCAN_REVERSE), NAMED(SCAN_EXCLUSIVE),
    NAMED(CAST_SATURATE_INTEGERS), NAMED(CAST_SATURATE_FLOATS), NAMED(CAST_CHECKED),
    NAMED(INDEX_WRAP_NEGATIVES), NAMED(INDEX_CLAMP), NAMED(MATMUL_CONJUGATE_A),
    NAMED(MATMUL_CONJUGATE_B), NAMED(UPSAMPLE_ALIGN_CORNERS), NAMED(QUANTIZE_TRANSPOSED),
    NAMED(CONV_TRANSPOSED), NAMED(LAYER_RESIDUAL_FIRST),
    NAMED(TOP_K_SMALLEST), NAMED(ROTARY_INTERLEAVED), NAMED(ATTENTION_CAUSAL),
    NAMED(ATTENTION_BOTTOM_RIGHT),
};
// clang-format on

class Context {
  public:
    Context(const std::optional<std::string> &isa, std::optional<int32_t> threads,
            std::optional<bool> reproducible) {
        if (threads && *threads < 1)
            fail(PyExc_ValueError, "threads is %d, but must be at least 1", *threads);
        options.threads = threads.value_or(0);
        if (reproducible)
            options.engine = *reproducible ? IK_ENGINE_REPRODUCIBLE : IK_ENGINE_FASTEST;
        check(ik_isa_from_name(&options.isa, isa.value_or("auto").c_str()));
        ik_context *created = nullptr;
        const ik_status status = ik_context_create(&created, &options);
        // An ISA that the CPU lacks is a wrong value, unlike a dtype that an op lacks.
        check(status == IK_UNSUPPORTED ? IK_INVALID_VALUE : status);
        context.reset(created);
        check(ik_context_get_options(created, &options));
    }

    const ik_context *get() const { return context.get(); }
    const char *isa() const { return ik_isa_name(options.isa); }
    int32_t threads() const { return options.threads; }
    bool reproducible() const { return options.engine == IK_ENGINE_REPRODUCIBLE; }

  private:
    ik_context_options options = {sizeof options};
    std::unique_ptr<ik_context, void (*)(ik_context *)> context{nullptr, ik_context_destroy};
};

nb::list supported_isas() {
    nb::list names;
    for (const ik_isa isa : {IK_ISA_SCALAR, IK_ISA_AVX2, IK_ISA_AVX512, IK_ISA_NEON})
        if (ik_isa_supported(isa))
            names.append(ik_isa_name(isa));
    return names;
}

nb::object asarray(nb::handle value) { return Operand(value).array(); }
// A write to this array must be followed by after_write on `value`.
nb::object asoutput(nb::handle value) { return Operand(value, Operand::output).array(); }

nb::object result_type(const nb::args &values) {
    Promotion promotion;
    for (const nb::handle value : values)
        promotion.add(Operand(value, Operand::promoted_input));
    return numpy_dtype(promotion.dtype());
}

nb::object widened_dtype(nb::handle dtype, nb::handle out) {
    return numpy_dtype(widened(dtype_from_numpy(dtype), out));
}

bool can_convert(nb::handle from, nb::handle to) {
    return ik_can_convert(dtype_from_numpy(from), dtype_from_numpy(to));
}

} // namespace

void raise_last_error(ik_status status) {
    nb::object type = nb::borrow(PyExc_ValueError);
    if (status == IK_INVALID_DTYPE || status == IK_UNSUPPORTED)
        type = nb::borrow(PyExc_TypeError);
    else if (status == IK_INVALID_INDEX)
        type = nb::borrow(PyExc_IndexError);
    else if (status == IK_OUT_OF_MEMORY)
        type = nb::borrow(PyExc_MemoryError);
    else if (status == IK_INVALID_AXIS) // both a ValueError and an IndexError
        type = nb::module_::import_("numpy.exceptions").attr("AxisError");
    fail(type, "%s", ik_last_error());
}

const ik_context *context_of(nb::handle ctx) {
    if (ctx.is_none())
        return nullptr;
    const Context *context = nullptr;
    if (!nb::try_cast(ctx, context))
        fail(PyExc_TypeError, "ctx must be an isokern.Context or None, not %R", ctx.ptr());
    return context->get();
}

NB_MODULE(_native, module) {
    nb::set_leak_warnings(false); // a Context may rightly last until the process ends
    load_numpy();
    load_hosts();
    load_operand_errors(module);

    for (const auto &[name, value] : CONSTANTS)
        module.attr(name) = value;

    nb::class_<Context>(module, "Context")
        .def(nb::init<std::optional<std::string>, std::optional<int32_t>, std::optional<bool>>())
        .def_prop_ro("isa", &Context::isa, "The ISA that was chosen.")
        .def_prop_ro("threads", &Context::threads, "The most threads that a call uses.")
        .def_prop_ro("reproducible", &Context::reproducible,
                     "Whether the bits are the same everywhere.");
    module.def("supported_isas", supported_isas);
    module.def("version", ik_version);
    module.def("numerics_version", ik_numerics_version);
    module.def("result_type", result_type);
    define(module, "widened", widened_dtype);
    define(module, "can_convert", can_convert);
    define(module, "asarray", asarray);
    define(module, "asoutput", asoutput);
    define_elementwise(module);
    define_attention(module);
    define_ops(module);
    define_products(module);
    define_quantized(module);
}
