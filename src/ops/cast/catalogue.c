#include "ops/catalogue.h"

const ik_family ik_cast_family = {"cast", NULL, 0};
