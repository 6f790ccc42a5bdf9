#include "cases/case.h"

const ik_form ik_quantize_forms[] = {{0}};
