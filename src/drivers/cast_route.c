/* A pair of dtypes with no kernel of its own goes through f32 or f64. Every hop but the last is
 * exact or rounds to odd, so the value is rounded once. */
#include "drivers/cast_route.h"

#include "core/kernels/table.h"

enum { TILE = 256 }; /* elements between two hops: 4 KB at the most, to stay in L1 */

static void add_hop(ik_cast_route *route, ik_run_kernel *kernel, int32_t parts) {
    route->hops[route->count++] = (struct ik_cast_hop){kernel, parts};
}

static void add_real_hops(ik_cast_route *route, const ik_context *ctx, ik_dtype at, ik_dtype to,
                          int32_t parts) {
    while (at != to) {
        const int64_t size = ik_size_of(at);
        const ik_dtype hub = at == IK_F64 || size < 4 ? IK_F32 : IK_F64;
        if (at == IK_BOOL) {
            add_hop(route, IK_KERNEL(ctx, cast.convert[IK_U8][IK_BOOL]), parts);
            at = IK_U8;
        } else if (ctx->kernels->cast.convert[at][to]) {
            add_hop(route, IK_KERNEL(ctx, cast.convert[at][to]), parts);
            at = to;
        } else {
            add_hop(route,
                    size == 8 ? IK_KERNEL(ctx, cast.round_to_odd[at])
                              : IK_KERNEL(ctx, cast.convert[at][hub]),
                    parts);
            at = hub;
        }
    }
}

static void add_move(ik_cast_route *route, const ik_context *ctx, int64_t size) {
    const ik_dtype word = ik_unsigned_of_size(ik_min(size, 8));
    add_hop(route, IK_KERNEL(ctx, cast.convert[word][word]), (int32_t)(size / ik_size_of(word)));
}

void ik_plan_cast(ik_cast_route *route, const ik_context *ctx, ik_dtype from, ik_dtype to,
                  uint32_t flags) {
    route->from = from;
    route->to = to;
    route->count = 0;
    if (!flags && from != IK_BOOL && ctx->kernels->cast.convert[from][to]) {
        add_hop(route, IK_KERNEL(ctx, cast.convert[from][to]), 1);
        return;
    }
    const ik_dtype from_part = ik_part_dtype(from), to_part = ik_part_dtype(to);
    if (from != from_part && to == IK_BOOL) {
        add_hop(route, IK_KERNEL(ctx, cast.convert[from_part][IK_BOOL]), 2);
        add_hop(route, IK_KERNEL(ctx, cast.convert[IK_U16][IK_BOOL]), 1);
        return;
    }

    const int32_t parts = from != from_part && to != to_part ? 2 : 1;
    if (from != from_part && parts == 1)
        add_hop(route, IK_KERNEL(ctx, cast.convert[from][from_part]), 1);
    if (flags & IK_CAST_SATURATE_INTEGERS && ik_dtype_in(from, IK_INTEGERS) &&
        ik_dtype_in(to, IK_INTEGERS) && !ik_can_convert(from, to))
        add_hop(route, IK_KERNEL(ctx, cast.clamp[from]), 1);
    add_real_hops(route, ctx, from_part, to_part, parts);
    if (flags & IK_CAST_SATURATE_FLOATS && ik_dtype_in(to_part, IK_FLOATS & ~IK_SET(IK_F8E4M3)))
        add_hop(route, IK_KERNEL(ctx, cast.make_finite[ik_size_slot(ik_size_of(to_part))]), parts);
    if (to != to_part && parts == 1)
        add_hop(route, IK_KERNEL(ctx, cast.convert[to_part][to]), 1);
    if (route->count == 0)
        add_move(route, ctx, ik_size_of(to));
}

static void run_hop(const ik_cast_route *route, int32_t k, int64_t n, void *out, const void *in) {
    const ik_dtype target = ik_part_dtype(route->to);
    route->hops[k].kernel(&(ik_run){n * route->hops[k].parts, out, {in}, &target});
}

static void run_in_tiles(const ik_cast_route *route, int64_t n, char *out, const char *in) {
    _Alignas(IK_CACHE_LINE) ik_c128 tiles[2][TILE];
    for (int64_t i = 0; i < n; i += TILE) {
        const void *from = in + i * ik_size_of(route->from);
        for (int32_t k = 0; k < route->count; k++) {
            void *to =
                k + 1 < route->count ? tiles[k % 2] : (void *)(out + i * ik_size_of(route->to));
            run_hop(route, k, ik_min(TILE, n - i), to, from);
            from = to;
        }
    }
}

void ik_cast_run(const ik_cast_route *route, int64_t n, void *out, const void *in) {
    if (route->count == 1)
        run_hop(route, 0, n, out, in);
    else
        run_in_tiles(route, n, out, in);
}

void ik_cast_one(const ik_context *ctx, ik_dtype to, void *out, ik_dtype from, const void *in) {
    ik_cast_route route;
    ik_plan_cast(&route, ctx, from, to, 0);
    ik_cast_run(&route, 1, out, in);
}
