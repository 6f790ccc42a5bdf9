#include "ops/catalogue.h"

#include <isokern/reduce.h>

#define ORDERED (IK_SET(IK_BOOL) | IK_REALS)

static const ik_op_info ops[] = {
    [IK_SUM] = {"sum", "ik_reduce", IK_ALL_DTYPES},
    [IK_PROD] = {"prod", "ik_reduce", IK_ALL_DTYPES, .low = -2.7, .high = 2.7, .cost = 0.1F},
    [IK_MEAN] = {"mean", "ik_reduce", IK_ALL_DTYPES},
    [IK_MAX] = {"max", "ik_reduce", ORDERED, .low = -100, .high = 100},
    [IK_MIN] = {"min", "ik_reduce", ORDERED, .low = -100, .high = 100},
    [IK_ANY] = {"any", "ik_reduce", IK_ALL_DTYPES},
    [IK_ALL] = {"all", "ik_reduce", IK_ALL_DTYPES},
    [IK_LOGSUMEXP] = {"logsumexp", "ik_reduce", IK_FLOATS, .low = -20, .high = 20, .cost = 0.3F},
    [IK_ARGMAX] = {"argmax", "ik_arg_reduce", ORDERED, .low = -100, .high = 100},
    [IK_ARGMIN] = {"argmin", "ik_arg_reduce", ORDERED, .low = -100, .high = 100},
    [IK_SCAN_SUM] = {"cumsum", "ik_scan", IK_ALL_DTYPES, .cost = 0.1F},
    [IK_SCAN_PROD] = {"cumprod", "ik_scan", IK_ALL_DTYPES, .low = -2.7, .high = 2.7, .cost = 0.1F},
    [IK_SCAN_MAX] = {"cummax", "ik_scan", ORDERED, .low = -100, .high = 100, .cost = 0.1F},
    [IK_SCAN_MIN] = {"cummin", "ik_scan", ORDERED, .low = -100, .high = 100, .cost = 0.1F},
    [IK_SCAN_LOGADDEXP] = {"logcumsumexp", "ik_scan", IK_FLOATS, .low = -20, .high = 20, .cost = 6},
};

const ik_family ik_reduce_family = {"reduce", ops, IK_COUNT(ops)};
