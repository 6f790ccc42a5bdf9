#include "ops/catalogue.h"

const ik_family ik_matmul_family = {"matmul", NULL, 0};
