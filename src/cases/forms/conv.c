#include "cases/case.h"

const ik_form ik_conv_forms[] = {{0}};
