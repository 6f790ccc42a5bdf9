/* The steps that need only an element's bits, for every dtype of one size. */
#include "core/kernels/cast.h"
#include "vector/cast/block.h"
#include "vector/typed.h"

enum { SIZE = sizeof(element) };

#define MAGNITUDE ((element)((element)-1 >> 1))

IK_INLINE void integer_truth(block *b) {
    FOR_UNROLLED(j, b->count)
        b->v[j] = (vu8)(~((vec)b->v[j] == 0) & 1);
    pack_block(b, SIZE, 1);
}

IK_INLINE void float_truth(block *b) {
    FOR_UNROLLED(j, b->count)
        b->v[j] = (vu8)((vec)b->v[j] & MAGNITUDE);
    integer_truth(b);
}

static void integer_to_bool(const ik_run *run) {
    for_each_block(run, SIZE, 1, integer_truth, NULL);
}
static void float_to_bool(const ik_run *run) { for_each_block(run, SIZE, 1, float_truth, NULL); }

/* A true mask is -1, and the largest value is one code below infinity. */
IK_INLINE void finite_block(block *b) {
    const vec x = (vec)b->v[0], infinity = *(const vec *)b->constants;
    b->v[0] = (vu8)(x + (vec)((x & MAGNITUDE) == infinity));
}

static void make_finite(const ik_run *run) {
    const vec infinity = splat((element)(ik_largest_code(*(const ik_dtype *)run->params) + 1));
    for_each_block(run, SIZE, SIZE, finite_block, &infinity);
}

IK_INLINE vmask is_refused(vec x, const ik_accepted_codes *accepted) {
    const element first = (element)accepted->first_negative;
    return (x > (element)accepted->most) & (x - first > (element)(accepted->last_negative - first));
}

/* The padding of a tail is 0, which is always accepted. */
static int64_t find_refused(const void *elements, int64_t n, const ik_accepted_codes *accepted) {
    const element *x = elements;
    int64_t i = 0;
    while (i + LANES <= n && !ANY(is_refused(load(x + i, LANES), accepted)))
        i += LANES;
    const vmask refused = is_refused(load(x + i, ik_min(n - i, LANES)), accepted);
    for (int32_t lane = 0; ANY(refused) && lane < LANES; lane++)
        if (refused[lane])
            return i + lane;
    return n;
}

void INSTALL_KERNELS(ik_cast_kernels *table) {
    for (ik_dtype from = IK_U8; from <= IK_F64; from++)
        if (ik_size_of(from) == SIZE)
            table->convert[from][IK_BOOL] =
                ik_dtype_in(from, IK_FLOATS) ? float_to_bool : integer_to_bool;
    table->make_finite[ik_size_slot(SIZE)] = make_finite;
    table->find_refused[ik_size_slot(SIZE)] = find_refused;
}
