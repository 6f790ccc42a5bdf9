#include "cases/case.h"

/* The everyday case has heads of up to 128 elements, and a row of each table for each. */
static void draw_rotary(ik_case *c, ik_rng *rng) {
    const ik_case_spec *spec = &c->spec;
    const int64_t length =
        spec->irregular
            ? ik_rng_between(rng, 0, ik_rng_one_in(rng, 8) ? spec->size : ik_min(spec->size, 140))
            : ik_min(spec->size, 128 + spec->size % 8 * 2);
    const int64_t rows = spec->size / ik_max(length, 1);
    const ik_shape leading =
        spec->irregular ? ik_draw_shape(rng, rows, 0, true) : (ik_shape){1, {rows}};
    ik_shape shape = leading;
    shape.extents[shape.ndim++] = length;
    ik_case_add(c, IK_OUTPUT, spec->op.dtype, &shape);
    ik_case_add(c, IK_INPUT, spec->op.dtype, &shape);

    const bool partial = spec->irregular && ik_rng_one_in(rng, 2);
    const int64_t pairs = partial ? ik_rng_between(rng, 0, length / 2) : length / 2;
    const ik_dtype dtype = ik_rng_one_in(rng, 2) ? spec->op.dtype : ik_f32_or_f64(spec->op.dtype);
    for (int32_t k = 0; k < 2; k++) {
        shape = spec->irregular ? ik_draw_broadcast(rng, &leading) : leading;
        shape.extents[shape.ndim++] = pairs;
        ik_operand *table = ik_case_add(c, IK_INPUT, dtype, &shape);
        table->low = -1;
        table->high = 1;
    }
    c->flags = ik_rng_one_in(rng, 2) ? IK_ROTARY_INTERLEAVED : 0;
}

static ik_status call_rotary(const ik_context *ctx, const ik_case *c, const ik_tensor *t) {
    return ik_rotary(ctx, &t[0], &t[1], &t[2], &t[3], c->flags);
}

const ik_generator ik_rotary_generators[] = {
    {"ik_rotary", draw_rotary, call_rotary},
    {0},
};
