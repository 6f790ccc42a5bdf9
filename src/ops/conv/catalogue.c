#include "ops/catalogue.h"

const ik_family ik_conv_family = {"conv", NULL, 0};
