// Tensors from DLPack producers.
#pragma once

#include "view.h"

// False if `value` is not a producer.
bool view_dlpack(View &view, nb::handle value);
