#include "ops/catalogue.h"

const ik_family ik_quantize_family = {"quantize", NULL, 0};
