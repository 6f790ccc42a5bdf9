// A view of memory that a Python object keeps alive.
#pragma once

#include "module.h"

struct View {
    ik_strided_view layout; // its own copy: another thread may reshape the owner during a call
    nb::object owner;
    bool writable = false, misaligned = false;
    bool unversioned = false; // from DLPack before 1.0, which cannot say "read-only"
};
