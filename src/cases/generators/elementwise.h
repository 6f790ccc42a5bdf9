#ifndef IK_CASES_GENERATORS_ELEMENTWISE_H
#define IK_CASES_GENERATORS_ELEMENTWISE_H

#include "cases/case.h"

/* Writes the steps of a case of ik_evaluate, and returns their number. */
int32_t ik_case_steps(ik_step *steps, const ik_case *c);

#endif
