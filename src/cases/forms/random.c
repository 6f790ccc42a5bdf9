#include "cases/case.h"

const ik_form ik_random_forms[] = {{0}};
