#include "cases/case.h"

const ik_form ik_normalize_forms[] = {{0}};
