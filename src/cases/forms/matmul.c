#include "cases/case.h"

const ik_form ik_matmul_forms[] = {{0}};
