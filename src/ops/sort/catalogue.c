#include "ops/catalogue.h"

const ik_family ik_sort_family = {"sort", NULL, 0};
