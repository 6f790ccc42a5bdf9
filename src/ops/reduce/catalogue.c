#include "ops/catalogue.h"

const ik_family ik_reduce_family = {"reduce", NULL, 0};
