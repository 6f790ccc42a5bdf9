// Stands between PyTorch's dispatcher and its CPU kernels. An op is served by isokern, kept by
// PyTorch because its result is the same on every CPU, or else a fallback.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/ivalue.h>
#include <ATen/core/stack.h>
#include <functional>
#include <string>
#include <vector>

namespace isokern {

using Arguments = c10::ArrayRef<c10::IValue>;

// A call of an op's functional, in-place or out= form.
struct Call {
    enum class Form : uint8_t { functional, in_place, out };
    Form form;
    Arguments arguments;                     // those of the functional form
    c10::SmallVector<at::Tensor, 3> results; // the caller's, unless the form is functional
    c10::function_ref<void()> run_original;  // PyTorch's kernel, which fills `results`
};

// A kernel throws this, before it has changed an operand, to hand the call to PyTorch. Errors are
// reported that way too, so that they are PyTorch's own.
struct Declined {
    std::string reason;
};

inline void require(bool condition, const char *what) {
    if (!condition)
        throw Declined{std::string("it needs ") + what};
}

struct Kernel {
    std::function<void(Call &)> run;
    bool varies_on_integers = false; // PyTorch keeps any other op that involves no floats
};

// `name` is one overload, such as "add.Tensor". Its other forms come with it.
void serve(const char *name, Kernel kernel);

// For an op that PyTorch composes of others, above autograd. `rewrite` may replace the arguments
// on the stack with the results, through other ops, and returns whether it has.
void recompose(const char *name, bool (*rewrite)(torch::jit::Stack &));

// Puts the router in front of every kernel, for good: the dispatcher's tables cannot change while
// other threads use them. Returns the ops' names, in the order of a session's counts.
std::vector<std::string> install_router(void (*refuse)(const std::string &message));

// Each fills the table with a family.
void serve_activations(), serve_arithmetic(), serve_attention(), serve_convolutions(),
    serve_indexing(), serve_losses(), serve_lstm(), serve_norms(), serve_pooling(),
    serve_products(), serve_random(), serve_reductions(), serve_resampling();

} // namespace isokern
