#include "cases/case.h"

const ik_form ik_pool_forms[] = {{0}};
