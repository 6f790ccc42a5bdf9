// PyTorch gives an LSTM to oneDNN whole. Here it is products and activations, as a GRU always is,
// so it needs no gradient of its own.
#include "../tensors.h"

namespace isokern {
namespace {

struct State {
    Tensor hidden, cell;
};

// One direction of one layer, on [steps, batch, features]. The biases follow the two weights.
Tensor run_direction(const Tensor &x, State &state, at::TensorList parameters, bool backwards) {
    const auto affine = [&](const Tensor &rows, size_t i) {
        return at::linear(rows, parameters[i],
                          parameters.size() > 2 ? parameters[2 + i] : Tensor());
    };
    std::vector<Tensor> steps = affine(x.contiguous(), 0).unbind();
    for (size_t i = 0; i < steps.size(); i++) {
        Tensor &step = steps[backwards ? steps.size() - 1 - i : i];
        const std::vector<Tensor> gates = (step + affine(state.hidden, 1)).chunk(4, 1);
        const Tensor &input = gates[0], &forget = gates[1], &candidate = gates[2],
                     &output = gates[3];
        state.cell = forget.sigmoid() * state.cell + input.sigmoid() * candidate.tanh();
        step = state.hidden = output.sigmoid() * state.cell.tanh();
    }
    return at::stack(steps);
}

bool unrolled(torch::jit::Stack &stack) {
    const Arguments arguments = torch::jit::last(stack, 9);
    Tensor x = arguments[0].toTensor();
    const std::vector<Tensor> initial = arguments[1].toTensorVector(),
                              parameters = arguments[2].toTensorVector();
    const int64_t each = arguments[3].toBool() ? 4 : 2, layers = arguments[4].toInt(),
                  directions = 1 + arguments[7].toBool();
    const bool is_training = arguments[6].toBool(), batch_first = arguments[8].toBool();
    // Projections add a weight, and PyTorch unrolls those itself.
    if (x.dim() != 3 || x.numel() == 0 || initial.size() != 2 ||
        std::ssize(parameters) != layers * directions * each)
        return false;

    x = batch_first ? x.transpose(0, 1) : x;
    std::vector<Tensor> hidden, cells;
    for (int64_t layer = 0; layer < layers; layer++) {
        std::vector<Tensor> outputs;
        for (int64_t i = layer * directions; i < (layer + 1) * directions; i++) {
            State state = {initial[0][i], initial[1][i]};
            outputs.push_back(run_direction(
                x, state, at::TensorList(parameters).slice(i * each, each), i % directions));
            hidden.push_back(state.hidden);
            cells.push_back(state.cell);
        }
        x = at::dropout(at::cat(outputs, 2), arguments[5].toDouble(),
                        is_training && layer + 1 < layers);
    }
    torch::jit::drop(stack, arguments.size());
    torch::jit::push(stack, batch_first ? x.transpose(0, 1) : x, at::stack(hidden),
                     at::stack(cells));
    return true;
}

} // namespace

void serve_lstm() { recompose("lstm.input", unrolled); }

} // namespace isokern
