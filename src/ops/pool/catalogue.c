#include "ops/catalogue.h"

const ik_family ik_pool_family = {"pool", NULL, 0};
