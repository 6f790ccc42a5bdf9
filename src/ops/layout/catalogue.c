#include "ops/catalogue.h"

const ik_family ik_layout_family = {"layout", NULL, 0};
