#include "ops/attention/problem.h"

ik_strided ik_group_part(const ik_attention_problem *p, int32_t operand, int64_t group) {
    const ik_view *view = &p->views[operand], *k = &p->views[IK_K];
    if (!view->data)
        return (ik_strided){0};
    const int32_t heads_axis = k->ndim - 3;
    const int64_t *steps = view->steps + heads_axis;
    int64_t offset = 0;
    for (int32_t axis = heads_axis; axis >= 0; axis--) {
        offset += group % k->shape[axis] * (view->shape[axis] / k->shape[axis]) * view->steps[axis];
        group /= k->shape[axis];
    }
    return (ik_strided){view->data + offset, view->dtype,
                        .steps = {0, steps[0], steps[1], steps[2]}};
}

ik_head_group ik_nth_group(const ik_attention_problem *p, int64_t group) {
    ik_head_group g = p->first;
    g.q = ik_group_part(p, IK_Q, group);
    g.k = ik_group_part(p, IK_K, group);
    g.v = ik_group_part(p, IK_V, group);
    g.mask = ik_group_part(p, IK_MASK, group);
    g.out_grad = ik_group_part(p, IK_OUT_GRAD, group);
    return g;
}

double ik_product_ns(const ik_attention_problem *p) {
    const double multiply_ns = 0.005 * (double)p->size, read_ns = 0.025 * (double)p->size;
    const ik_head_group *g = &p->first;
    const ik_span reach = ik_keys_in_reach(g, g->queries / 2);
    const double elements = (double)p->groups * (double)ik_max(reach.end - reach.first, 1) *
                            (double)(g->depth + g->width) / 2;
    return elements * (read_ns + multiply_ns * (double)(g->heads * g->queries));
}
