// The ops on dense tensors that stay with PyTorch and are no fallback, by their names without a
// trailing underscore.
#pragma once

#include "router.h"
#include <string_view>

namespace isokern {

bool is_always_kept(std::string_view name);

// For an op that is kept on some arguments; otherwise NULL.
using Condition = bool (*)(Arguments);
Condition kept_when(std::string_view name);

// Whether a namespace of ops is one of PyTorch's own that have kernels.
bool is_watched(std::string_view space);

// An op with no kernel of the CPU's own is made of other ops, but for these. By its full name.
bool computes_for_any_device(std::string_view name);

} // namespace isokern
