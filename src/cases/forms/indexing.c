#include "cases/case.h"

const ik_form ik_indexing_forms[] = {{0}};
