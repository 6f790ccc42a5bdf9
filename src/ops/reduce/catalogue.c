#include "core/catalogue.h"

#include "ops/reduce/catalogue.h"
#include <isokern/reduce.h>

/* The dtypes come next. */
#define REDUCTION(op_name) .kind = IK_REDUCTION, .name = (op_name), "ik_reduce"
#define ARG_REDUCTION(op_name) .kind = IK_ARG_REDUCTION, .name = (op_name), "ik_arg_reduce"
#define SCAN(op_name) .kind = IK_SCAN, .name = (op_name), "ik_scan"

/* Vectors of these dtypes span rows, not the elements of one. */
#define IN_ORDER(dtypes) .serial = (dtypes), .serial_when = "along a lone row"

static const ik_op_info ops[] = {
    [IK_SUM] = {REDUCTION("sum"), IK_ALL_DTYPES},
    [IK_PROD] = {REDUCTION("prod"), IK_ALL_DTYPES, .low = -2.7, .high = 2.7, .cost = 0.1F,
                 IN_ORDER(IK_FLOATS | IK_COMPLEX)},
    [IK_MEAN] = {REDUCTION("mean"), IK_ALL_DTYPES},
    [IK_MAX] = {REDUCTION("max"), IK_ORDERED, .low = -100, .high = 100},
    [IK_MIN] = {REDUCTION("min"), IK_ORDERED, .low = -100, .high = 100},
    [IK_ANY] = {REDUCTION("any"), IK_ALL_DTYPES},
    [IK_ALL] = {REDUCTION("all"), IK_ALL_DTYPES},
    [IK_LOGSUMEXP] = {REDUCTION("logsumexp"), IK_FLOATS, .low = -20, .high = 20, .cost = 0.3F},
    [IK_ARGMAX] = {ARG_REDUCTION("argmax"), IK_ORDERED, .low = -100, .high = 100},
    [IK_ARGMIN] = {ARG_REDUCTION("argmin"), IK_ORDERED, .low = -100, .high = 100},
    [IK_SCAN_SUM] = {SCAN("cumsum"), IK_ALL_DTYPES, .cost = 0.1F, .serial = IK_FLOATS | IK_COMPLEX,
                     .serial_when =
                         "along a lone row, unless it is real and regrouping changes no bit"},
    [IK_SCAN_PROD] = {SCAN("cumprod"), IK_ALL_DTYPES, .low = -2.7, .high = 2.7, .cost = 0.1F,
                      IN_ORDER(IK_ALL_DTYPES)},
    [IK_SCAN_MAX] = {SCAN("cummax"), IK_ORDERED, .low = -100, .high = 100, .cost = 0.1F},
    [IK_SCAN_MIN] = {SCAN("cummin"), IK_ORDERED, .low = -100, .high = 100, .cost = 0.1F},
    [IK_SCAN_LOGADDEXP] = {SCAN("logcumsumexp"), IK_FLOATS, .low = -20, .high = 20, .cost = 6,
                           IN_ORDER(IK_FLOATS)},
    [IK_OP_VARIANCE] = {"variance", "ik_variance", IK_FLOATS, IK_FLOAT8S, .cost = 0.2F},
    [IK_OP_VECTOR_NORM] = {"vector_norm", "ik_vector_norm", IK_FLOATS, IK_FLOAT8S, .cost = 0.1F},
};

const ik_family ik_reduce_family = {"reduce", ops, IK_COUNT(ops)};
