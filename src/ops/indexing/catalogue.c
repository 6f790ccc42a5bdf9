#include "ops/catalogue.h"

const ik_family ik_indexing_family = {"indexing", NULL, 0};
