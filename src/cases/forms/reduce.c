#include "cases/case.h"

const ik_form ik_reduce_forms[] = {{0}};
