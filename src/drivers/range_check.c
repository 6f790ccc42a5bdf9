/* Floats of one sign are ordered as their bit patterns are. So in every dtype the accepted values
 * are two ranges of patterns, and one kernel per element size can look for the rest. */
#include "drivers/range_check.h"

#include "core/kernels/table.h"
#include "drivers/cast_route.h"
#include "drivers/parallel.h"
#include "drivers/sequence.h"
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

enum { TILE = IK_L1_BYTES / 2 / sizeof(uint64_t) }; /* elements */

/* The bits of the largest finite float that does not exceed an integer. */
static uint64_t code_at_most(ik_dtype dtype, uint64_t integer) {
    if (integer == 0)
        return 0;
    const int32_t mantissa_bits = ik_dtypes[dtype].mantissa_bits;
    const int32_t bias = ik_exponent_bias(dtype);
    const int32_t exponent = ik_bit_length(integer) - 1;
    const uint64_t after_leading_one = integer << (63 - exponent) << 1;
    const uint64_t fraction = after_leading_one >> (64 - mantissa_bits);
    const uint64_t code = (uint64_t)(exponent + bias) << mantissa_bits | fraction;
    return code < ik_largest_code(dtype) ? code : ik_largest_code(dtype);
}

static ik_accepted_codes accepted_codes(ik_dtype from, ik_dtype to) {
    const uint64_t sign = ik_sign_bit(from);
    if (!ik_dtype_in(to, IK_INTEGERS))
        return (ik_accepted_codes){ik_largest_code(from), sign, sign | ik_largest_code(from)};
    if (ik_dtype_in(from, IK_FLOATS))
        return (ik_accepted_codes){code_at_most(from, ik_most_integer(to)), sign,
                                   sign | code_at_most(from, -(uint64_t)ik_least_integer(to))};
    const uint64_t most = ik_most_integer(from) & ik_most_integer(to);
    const int64_t least = ik_max(ik_least_integer(from), ik_least_integer(to));
    return (ik_accepted_codes){most, (uint64_t)least, least < 0 ? UINT64_MAX : 0};
}

typedef struct search {
    ik_sequence x;
    ik_find_refused_kernel *kernel;
    ik_accepted_codes accepted;
    atomic_bool found;
} search;

static int64_t find_between(const search *s, int64_t begin, int64_t end) {
    _Alignas(IK_CACHE_LINE) uint64_t buffer[TILE];
    for (int64_t i = begin; i < end; i += TILE) {
        const int64_t n = ik_min(TILE, end - i);
        const int64_t found = s->kernel(ik_sequence_fetch(&s->x, i, n, buffer), n, &s->accepted);
        if (found < n)
            return i + found;
    }
    return end;
}

static void search_share(void *data, ik_share share) {
    search *s = data;
    if (find_between(s, share.begin, share.end) < share.end)
        s->found = true;
}

/* The row-major position of the first element of a real view that is refused, or the count. */
static int64_t find_refused(const ik_context *ctx, const ik_view *x, ik_dtype to) {
    const int64_t size = ik_size_of(x->dtype);
    search s = {.kernel = IK_KERNEL(ctx, cast.find_refused[ik_size_slot(size)]),
                .accepted = accepted_codes(x->dtype, to)};
    ik_sequence_of(&s.x, ctx, x, IK_IN_MEMORY_ORDER);
    const double total_ns = IK_NS_PER_BYTE * (double)(size * x->count);
    ik_share_work(ctx, total_ns, x->count, search_share, &s);
    if (!s.found)
        return x->count;
    ik_sequence_of(&s.x, ctx, x, IK_IN_ROW_MAJOR_ORDER);
    return find_between(&s, 0, x->count);
}

ik_element_text ik_describe_element(const ik_context *ctx, const ik_view *x, int64_t position) {
    int64_t index[IK_MAX_NDIM];
    const char *element = x->data;
    for (int32_t axis = x->ndim - 1; axis >= 0; axis--) {
        index[axis] = position % x->shape[axis];
        position /= x->shape[axis];
        element += index[axis] * x->steps[axis];
    }
    union {
        uint64_t natural;
        int64_t integer;
        ik_c128 number;
    } value;
    const ik_dtype widest = ik_dtype_in(x->dtype, IK_UNSIGNED) ? IK_U64
                            : ik_dtype_in(x->dtype, IK_SIGNED) ? IK_I64
                                                               : IK_C128;
    ik_cast_one(ctx, widest, &value, x->dtype, element);

    const ik_text where = ik_list_text(x->ndim, index);
    ik_element_text t;
    if (widest == IK_U64)
        snprintf(t.text, sizeof t.text, "%s is %" PRIu64, where.text, value.natural);
    else if (widest == IK_I64)
        snprintf(t.text, sizeof t.text, "%s is %" PRId64, where.text, value.integer);
    else if (ik_dtype_in(x->dtype, IK_COMPLEX))
        snprintf(t.text, sizeof t.text, "%s is %.17g%+.17gi", where.text, value.number.re,
                 value.number.im);
    else
        snprintf(t.text, sizeof t.text, "%s is %.17g", where.text, value.number.re);
    return t;
}

static ik_status refuse(const ik_call *call, const ik_view *x, int64_t position, ik_dtype to) {
    const ik_element_text element = ik_describe_element(call->ctx, x, position);
    if (!ik_dtype_in(to, IK_INTEGERS))
        return IK_FAIL(call->name, IK_INVALID_VALUE, "x%s, which is not finite", element.text);
    return IK_FAIL(call->name, IK_INVALID_VALUE,
                   "x%s, outside the range of %s, %" PRId64 " to %" PRIu64, element.text,
                   ik_dtype_name(to), ik_least_integer(to), ik_most_integer(to));
}

ik_status ik_check_castable(const ik_call *call, const ik_view *x, ik_dtype to) {
    const bool always_finite = !ik_dtype_in(x->dtype, IK_FLOATS | IK_COMPLEX);
    if (always_finite && (!ik_dtype_in(to, IK_INTEGERS) || ik_can_convert(x->dtype, to)))
        return IK_OK;
    ik_view part = *x;
    part.dtype = ik_part_dtype(x->dtype);
    int64_t position = find_refused(call->ctx, &part, to);
    if (part.dtype != x->dtype) {
        part.data += ik_size_of(part.dtype);
        position = ik_min(position, find_refused(call->ctx, &part, part.dtype));
    }
    return position < x->count ? refuse(call, x, position, to) : IK_OK;
}
