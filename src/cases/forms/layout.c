#include "cases/case.h"

const ik_form ik_layout_forms[] = {{0}};
