#include "ops/catalogue.h"

const ik_family ik_normalize_family = {"normalize", NULL, 0};
