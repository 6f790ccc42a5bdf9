#include "cases/case.h"

const ik_form ik_sort_forms[] = {{0}};
