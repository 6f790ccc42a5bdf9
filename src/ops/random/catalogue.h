#ifndef IK_OPS_RANDOM_CATALOGUE_H
#define IK_OPS_RANDOM_CATALOGUE_H

#include "core/catalogue.h"

typedef enum ik_random_op {
    IK_RANDOM_SPLIT,
    IK_RANDOM_BITS,
    IK_RANDOM_UNIFORM,
    IK_RANDOM_NORMAL,
    IK_RANDOM_CATEGORICAL
} ik_random_op;

#endif
