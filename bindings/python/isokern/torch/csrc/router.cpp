#include "router.h"

#include "formula.h"
#include "kept.h"
#include "session.h"
#include <ATen/core/LegacyTypeDispatch.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <map>
#include <torch/library.h>

namespace isokern {
namespace {

using c10::DispatchKey;
using torch::jit::Stack;

std::map<std::string, Kernel> kernels; // by family()
std::map<std::string, bool (*)(Stack &)> rewrites;
void (*refuse_op)(const std::string &);

c10::OperatorHandle find_op(const std::string &name) {
    const size_t dot = std::min(name.find('.'), name.size());
    return c10::Dispatcher::singleton().findSchemaOrThrow(
        ("aten::" + name.substr(0, dot)).c_str(), name.c_str() + std::min(dot + 1, name.size()));
}

bool is_in_place(const c10::FunctionSchema &schema) {
    return schema.name().ends_with('_') && !schema.name().ends_with("__");
}

std::string base_name(const c10::FunctionSchema &schema) {
    const std::string name = schema.name().substr(0, schema.name().size() - is_in_place(schema));
    return name.starts_with("aten::") ? name.substr(sizeof "aten::" - 1) : name;
}

// What an overload's functional, in-place and out= forms have in common.
std::string family(const c10::FunctionSchema &schema) {
    std::string text = base_name(schema);
    for (const c10::Argument &argument : schema.arguments())
        if (!argument.is_out())
            text += " " + argument.type()->str();
    return text;
}

// Views, and questions such as `item` and `equal`.
bool computes_nothing(const c10::FunctionSchema &schema) {
    return !schema.is_mutable() &&
           std::all_of(schema.returns().begin(), schema.returns().end(), [](const auto &result) {
               return result.alias_info() ||
                      result.type()->str().find("Tensor") == std::string::npos;
           });
}

bool holds_floats(const c10::IValue &value, bool even_if_empty = false) {
    if (value.isList())
        return std::ranges::any_of(value.toListRef(), [](auto &x) { return holds_floats(x); });
    return value.isTensor() && value.toTensor().defined() &&
           !at::isIntegralType(value.toTensor().scalar_type(), true) &&
           (even_if_empty || value.toTensor().numel() > 0);
}

bool may_vary_when_dense(const c10::OperatorHandle &op) {
    if (op.hasKernelForDispatchKey(DispatchKey::CPU))
        return !is_always_kept(base_name(op.schema()));
    // A kernel of ours would take from a composition its gradient.
    return computes_for_any_device(op.schema().name()) &&
           !op.hasKernelForDispatchKey(DispatchKey::CompositeImplicitAutograd);
}

// Later releases of PyTorch have no named tensors.
template <class Tensor> bool has_names(const Tensor &x) {
    if constexpr (requires { x.has_names(); })
        return x.has_names();
    return false;
}

class Route final : public c10::OperatorKernel {
  public:
    Route(const c10::OperatorHandle &op, DispatchKey key, const Kernel *kernel, size_t index)
        : original(op.getComputedKernelForDispatchKey(key)), kernel(kernel),
          is_kept(key == DispatchKey::CPU ? kept_when(base_name(op.schema())) : nullptr),
          index(index), count(op.schema().arguments().size()),
          outs(std::ranges::count_if(op.schema().arguments(), &c10::Argument::is_out)),
          form(outs                       ? Call::Form::out
               : is_in_place(op.schema()) ? Call::Form::in_place
                                          : Call::Form::functional) {}

    static std::string name(const c10::OperatorHandle &op) {
        std::string text = op.schema().name();
        const std::string &overload = op.schema().overload_name();
        return text.replace(text.find("::"), 2, ".") + "." +
               (overload.empty() ? "default" : overload);
    }

    void operator()(const c10::OperatorHandle &op, c10::DispatchKeySet keys, Stack *stack) {
        Session *session = Session::current();
        const Arguments arguments = torch::jit::last(*stack, count);
        if (!session || (is_kept && is_kept(arguments.slice(0, count - outs))))
            return original.callBoxed(op, keys, stack);

        const KernelScope scope(*session);
        if (!involves_floats(arguments)) {
            // Only the results show whether integers were promoted.
            Stack results = arguments.vec();
            original.callBoxed(op, keys, &results);
            if (std::ranges::none_of(results, [](auto &x) { return holds_floats(x); }))
                return replace_arguments(*stack, results);
        }
        std::string reason = "it has no such op";
        if (kernel && try_kernel(op, keys, *stack, reason)) {
            session->counts[index].routed.fetch_add(1, std::memory_order_relaxed);
            return;
        }
        if (session->strict)
            refuse_op("isokern cannot run " + name(op) + ": " + reason);
        original.callBoxed(op, keys, stack);
        session->counts[index].fallbacks.fetch_add(1, std::memory_order_relaxed);
        if (!has_warned.exchange(true)) {
            TORCH_WARN("isokern left ", name(op), " to PyTorch, so its bits may vary: ", reason);
        }
    }

  private:
    bool involves_floats(Arguments arguments) const {
        for (size_t i = 0; i < count; i++)
            if (holds_floats(arguments[i], i >= count - outs))
                return true;
        return kernel && kernel->varies_on_integers;
    }

    template <class Results> void replace_arguments(Stack &stack, Results &results) const {
        torch::jit::drop(stack, count);
        std::ranges::move(results, std::back_inserter(stack));
    }

    bool try_kernel(const c10::OperatorHandle &op, c10::DispatchKeySet keys, Stack &stack,
                    std::string &reason) const {
        const Arguments arguments = torch::jit::last(stack, count);
        Call call{form, arguments.slice(0, count - outs)};
        for (const c10::IValue &given :
             form == Call::Form::in_place ? arguments.slice(0, 1) : arguments.slice(count - outs))
            call.results.push_back(given.toTensor());
        const auto run_original = [&] {
            Stack results = arguments.vec();
            original.callBoxed(op, keys, &results);
            call.results.clear();
            for (const c10::IValue &result : results)
                call.results.push_back(result.toTensor());
        };
        call.run_original = run_original;
        try {
            for (const c10::IValue &argument : arguments)
                require(!argument.isTensor() || !has_names(argument.toTensor()), "unnamed axes");
            const at::AutoDispatchBelowADInplaceOrView untracked;
            const FormulaScope formulas;
            kernel->run(call);
        } catch (Declined &declined) {
            reason = std::move(declined.reason);
            return false;
        }
        replace_arguments(stack, call.results);
        return true;
    }

    const c10::SafeKernelFunction original;
    const Kernel *const kernel;
    const Condition is_kept;
    const size_t index, count, outs;
    const Call::Form form;
    std::atomic<bool> has_warned = false;
};

class Recomposition final : public c10::OperatorKernel {
  public:
    Recomposition(const c10::OperatorHandle &op, bool (*rewrite)(Stack &))
        : original(op.getComputedKernelForDispatchKey(DispatchKey::CPU)), rewrite(rewrite) {}

    void operator()(const c10::OperatorHandle &op, c10::DispatchKeySet keys, Stack *stack) {
        // Tensor subclasses and tracers are on the Python key, and expect PyTorch's composition.
        if (!Session::current() || keys.has(DispatchKey::Python) || !rewrite(*stack))
            original.callBoxed(op, keys, stack);
    }

  private:
    const c10::SafeKernelFunction original;
    bool (*const rewrite)(Stack &);
};

template <class Functor>
void override_kernel(const c10::OperatorHandle &op, DispatchKey key,
                     std::unique_ptr<Functor> with) {
    // Never destroyed, since other threads may run ops while the process exits.
    static auto &libraries = *new std::vector<std::unique_ptr<torch::Library>>;
    libraries.push_back(std::make_unique<torch::Library>(
        torch::Library::IMPL, std::string(*op.operator_name().getNamespace()), key, __FILE__,
        __LINE__));
    libraries.back()->impl(c10::toString(op.operator_name()).c_str(),
                           torch::CppFunction::makeFromBoxedFunctor(std::move(with)));
}

// Overriding a kernel is the purpose, so PyTorch's warning about it is noise.
struct Silence : c10::WarningHandler {
    void process(const c10::Warning & /*warning*/) override {}
};

} // namespace

void serve(const char *name, Kernel kernel) {
    kernels[family(find_op(name).schema())] = std::move(kernel);
}

void recompose(const char *name, bool (*rewrite)(Stack &)) { rewrites[name] = rewrite; }

std::vector<std::string> install_router(void (*refuse)(const std::string &)) {
    refuse_op = refuse;
    Silence silence;
    const c10::WarningUtils::WarningHandlerGuard guard(&silence);
    std::vector<std::string> names;
    for (const c10::OperatorName &name : c10::Dispatcher::singleton().getAllOpNames()) {
        const auto op = c10::Dispatcher::singleton().findSchema(name);
        if (!op || !is_watched(*name.getNamespace()) || computes_nothing(op->schema()))
            continue;
        const auto served = kernels.find(family(op->schema()));
        const size_t index = names.size();
        for (const DispatchKey key :
             {DispatchKey::CPU, DispatchKey::MkldnnCPU, DispatchKey::NestedTensorCPU,
              DispatchKey::QuantizedCPU, DispatchKey::SparseCPU, DispatchKey::SparseCsrCPU}) {
            const bool is_dense = key == DispatchKey::CPU;
            if (is_dense ? !may_vary_when_dense(*op) : !op->hasKernelForDispatchKey(key))
                continue;
            const Kernel *kernel = is_dense && served != kernels.end() ? &served->second : nullptr;
            override_kernel(*op, key, std::make_unique<Route>(*op, key, kernel, index));
            if (names.size() == index)
                names.push_back(Route::name(*op));
        }
    }
    for (const auto &[name, rewrite] : rewrites) {
        const c10::OperatorHandle op = find_op(name);
        auto above = std::make_unique<Recomposition>(op, rewrite);
        override_kernel(op, DispatchKey::CPU, std::make_unique<Recomposition>(op, rewrite));
        override_kernel(op, DispatchKey::AutogradCPU, std::move(above));
    }
    return names;
}

} // namespace isokern
