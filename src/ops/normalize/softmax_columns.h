/* The driver of softmax and its kin for rows that are short, or that lie side by side as the
 * channels of NCHW do. Each row becomes a column, and takes one lane of a vector. */
#ifndef IK_OPS_NORMALIZE_SOFTMAX_COLUMNS_H
#define IK_OPS_NORMALIZE_SOFTMAX_COLUMNS_H

#include "drivers/rows.h"

/* Runs an op whose plan has one axis, if it suits. `*done` says whether it did. */
ik_status ik_try_softmax_columns(ik_call *call, bool *done, int32_t op, const ik_row_plan *plan);

#endif
