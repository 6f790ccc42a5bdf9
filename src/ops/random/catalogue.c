#include "ops/catalogue.h"

const ik_family ik_random_family = {"random", NULL, 0};
