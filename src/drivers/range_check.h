/* Finding the values that a dtype cannot hold, before anything is written. */
#ifndef IK_DRIVERS_RANGE_CHECK_H
#define IK_DRIVERS_RANGE_CHECK_H

#include "core/view.h"

/* The test of IK_CAST_CHECKED, on a view that is not empty. */
ik_status ik_check_castable(const ik_call *call, const ik_view *x, ik_dtype to);

#endif
