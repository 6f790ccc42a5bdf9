// The hooks of isokern/_hosts.py, which plain ndarrays skip.
#pragma once

#include "module.h"

void load_hosts();

// Refuses masked elements and units, in nested lists too.
void check_elements(nb::handle value);

// Refuses a tensor whose meaning DLPack would drop.
void check_producer(nb::handle value);

// For a DLPack producer. True if it is a PyTorch tensor.
bool before_write(nb::handle value);

void after_write(nb::handle value);
