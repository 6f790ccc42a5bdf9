/* The tasks are halved again and again, and each time the output is cut in proportion, along the
 * axis where that costs least. */
#include "onednn/split.h"

#include <math.h>

enum { BATCH, CHANNEL, FIRST_SPATIAL_AXIS }; /* of a convolution's images */
enum { LANES = 16 };                         /* oneDNN's kernels want columns in whole vectors */

/* Each task packs or reorders what it reads, at about this many flops' time for an element. */
#define PACKING_FLOPS 32.0

/* The operand's axis that runs along this axis of the output, or -1 if all tasks share it. */
static int32_t matching_axis(const ik_onednn_problem *problem, int32_t role, int32_t axis) {
    const ik_onednn_operand *operand = &problem->operands[role];
    if (operand->ndim == 0)
        return -1;
    if (problem->kind == IK_ONEDNN_MATMUL) {
        const bool runs_along_k = (role == IK_ONEDNN_SRC && axis == operand->ndim - 1) ||
                                  (role == IK_ONEDNN_WEIGHTS && axis == operand->ndim - 2);
        return runs_along_k || operand->extents[axis] == 1 ? -1 : axis;
    }
    if (role == IK_ONEDNN_WEIGHTS || role == IK_ONEDNN_BIAS)
        return axis == CHANNEL ? 0 : -1;
    return role == IK_ONEDNN_SRC && axis == CHANNEL && !problem->grouped ? -1 : axis;
}

static bool is_spatial(const ik_onednn_problem *problem, int32_t axis) {
    return problem->kind != IK_ONEDNN_MATMUL && axis >= FIRST_SPATIAL_AXIS;
}

/* The positions of src from a window's first tap to its last. */
static int64_t window_span(const ik_onednn_problem *problem, int32_t d) {
    const ik_onednn_operand *weights = &problem->operands[IK_ONEDNN_WEIGHTS];
    return (weights->extents[weights->ndim - 2 + d] - 1) * (problem->gaps[d] + 1) + 1;
}

/* The number of equal pieces that an axis of the output may be cut between. */
static int64_t pieces_along(const ik_onednn_problem *problem, int32_t axis) {
    const ik_onednn_operand *dst = &problem->operands[IK_ONEDNN_DST];
    if (is_spatial(problem, axis)) {
        /* Every part must read some of src. */
        const int32_t d = axis - FIRST_SPATIAL_AXIS;
        const int64_t span = window_span(problem, d);
        const bool may_cut =
            problem->kind == IK_ONEDNN_CONVOLUTION
                ? ik_max(problem->padding_before[d], problem->padding_after[d]) < span
                : problem->padding_after[d] >= 0 && problem->strides[d] <= span;
        return may_cut ? dst->extents[axis] : 1;
    }
    return problem->grouped && axis == CHANNEL ? problem->operands[IK_ONEDNN_WEIGHTS].extents[0]
                                               : dst->extents[axis];
}

static void narrow(ik_onednn_part *part, int32_t role, int32_t axis, int64_t begin, int64_t end) {
    ik_onednn_operand *operand = &part->problem.operands[role];
    part->data[role] += begin * operand->strides[axis] * ik_size_of(operand->dtype);
    operand->extents[axis] = end - begin;
}

/* Keeps the pixels of src that outputs [begin, end) read. What they read beyond it is padding. */
static void narrow_to_windows(ik_onednn_part *part, int32_t axis, int64_t begin, int64_t end) {
    ik_onednn_problem *problem = &part->problem;
    const int32_t d = axis - FIRST_SPATIAL_AXIS;
    const int64_t extent = problem->operands[IK_ONEDNN_SRC].extents[axis];
    const int64_t first = begin * problem->strides[d] - problem->padding_before[d];
    const int64_t beyond =
        first + (end - begin - 1) * problem->strides[d] + window_span(problem, d);
    narrow(part, IK_ONEDNN_SRC, axis, ik_max(first, 0), ik_min(beyond, extent));
    problem->padding_before[d] = ik_max(-first, 0);
    problem->padding_after[d] = ik_max(beyond - extent, 0);
}

/* The reverse: the pixels of src whose windows meet those outputs. The rest of them is padding. */
static void narrow_to_sources(ik_onednn_part *part, int32_t axis, int64_t begin, int64_t end) {
    ik_onednn_problem *problem = &part->problem;
    const int32_t d = axis - FIRST_SPATIAL_AXIS;
    const int64_t extent = problem->operands[IK_ONEDNN_SRC].extents[axis];
    const int64_t stride = problem->strides[d], span = window_span(problem, d);
    const int64_t low = begin + problem->padding_before[d], high = end + problem->padding_before[d];
    const int64_t first = ik_max(ik_ceil_div(low - span + 1, stride), 0);
    const int64_t last = ik_min((high - 1) / stride, extent - 1);
    narrow(part, IK_ONEDNN_SRC, axis, first, last + 1);
    problem->padding_before[d] = low - first * stride;
    problem->padding_after[d] = last * stride + span - high;
}

static void keep_pieces(ik_onednn_part *part, int32_t axis, int64_t begin, int64_t end) {
    const ik_onednn_problem whole = part->problem;
    for (int32_t role = 0; role < IK_ONEDNN_ROLES; role++) {
        const int32_t own = matching_axis(&whole, role, axis);
        if (role == IK_ONEDNN_SRC && is_spatial(&whole, axis)) {
            (whole.kind == IK_ONEDNN_CONVOLUTION ? narrow_to_windows
                                                 : narrow_to_sources)(part, axis, begin, end);
        } else if (own >= 0) {
            const int64_t size = whole.operands[role].extents[own] / pieces_along(&whole, axis);
            narrow(part, role, own, begin * size, end * size);
        }
    }
}

static double elements_of(const ik_onednn_operand *operand) {
    double count = operand->ndim > 0;
    for (int32_t axis = 0; axis < operand->ndim; axis++)
        count *= (double)operand->extents[axis];
    return count;
}

/* The elements that a cut has both sides pack, or leaves with gaps that need a reorder. */
static double extra_packing(const ik_onednn_problem *problem, int32_t axis) {
    double elements = 0;
    for (int32_t role = 0; role < IK_ONEDNN_ROLES; role++) {
        const ik_onednn_operand *operand = &problem->operands[role];
        const int32_t own = matching_axis(problem, role, axis);
        const bool gets_gaps =
            own >= 0 && problem->kind != IK_ONEDNN_MATMUL && role != IK_ONEDNN_WEIGHTS &&
            (double)(operand->extents[own] * operand->strides[own]) < elements_of(operand);
        elements += own < 0 || gets_gaps ? elements_of(operand) : 0;
    }
    return elements;
}

typedef struct cut {
    int32_t axis; /* -1 if none can be cut */
    int64_t at, pieces;
} cut;

static cut best_cut(const ik_onednn_problem *problem, double first_share, double flops) {
    const int32_t ndim = problem->operands[IK_ONEDNN_DST].ndim;
    const int32_t lanes_axis = problem->kind == IK_ONEDNN_MATMUL ? ndim - 1 : CHANNEL;
    cut best = {.axis = -1};
    double least_cost = INFINITY;
    for (int32_t axis = 0; axis < ndim; axis++) {
        const int64_t pieces = pieces_along(problem, axis);
        const int64_t unit = axis == lanes_axis && pieces > LANES ? LANES : 1;
        const int64_t at = ik_max(llround(first_share * (double)pieces / (double)unit), 1) * unit;
        const double share = (double)at / (double)pieces;
        const double cost = flops * fmax(share / first_share, (1 - share) / (1 - first_share)) +
                            PACKING_FLOPS * extra_packing(problem, axis);
        if (at < pieces && cost < least_cost) {
            least_cost = cost;
            best = (cut){axis, at, pieces};
        }
    }
    return best;
}

bool ik_onednn_take_part(ik_onednn_part *part, int32_t task, int32_t tasks, double flops) {
    const double task_flops = flops / tasks;
    while (tasks > 1) {
        const int32_t half = tasks / 2;
        const cut c = best_cut(&part->problem, (double)half / tasks, task_flops * tasks);
        if (c.axis < 0)
            return task == 0;
        const bool first = task < half;
        keep_pieces(part, c.axis, first ? 0 : c.at, first ? c.at : c.pieces);
        task -= first ? 0 : half;
        tasks = first ? half : tasks - half;
    }
    return true;
}
