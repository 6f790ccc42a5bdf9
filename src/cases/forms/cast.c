#include "cases/case.h"

const ik_form ik_cast_forms[] = {{0}};
