/* The values in a case's inputs. */
#ifndef IK_CASES_VALUES_H
#define IK_CASES_VALUES_H

#include "cases/case.h"

/* Fills operand->values, which it allocates if null. `position` counts the inputs from 0. */
void ik_fill_operand(ik_operand *operand, const ik_case_spec *spec, int32_t position, ik_rng *rng);

void ik_repeat_along_constant_axes(ik_operand *operand);

/* Element i of an array of any real dtype. An integer must be in range; a float is rounded. */
double ik_get_real(const void *values, ik_dtype dtype, int64_t i);
void ik_set_real(void *values, ik_dtype dtype, int64_t i, double value);

#endif
