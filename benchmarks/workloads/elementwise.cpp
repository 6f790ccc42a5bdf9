// Arithmetic, casts, transcendental functions and rotary embedding.
#include "workload.h"

extern "C" {
#include "core/catalogue.h"
}

namespace bench {
namespace {

Workload unary(ik_unary_op op, int64_t n, ik_dtype dtype = IK_F32) {
    const Operand x{dtype, {n}, op == IK_LOG || op == IK_LOG1P ? 0.01 : -4};
    return {.name = {ik_elementwise_family.ops[op].name, dtype, text({n})},
            .operands = {x, x},
            .call = [=](auto *ctx, auto *t) { return ik_unary(ctx, op, &t[0], &t[1]); },
            .tolerance = dtype == IK_F64 ? 1e-14 : 1e-6};
}

// b is one row, which broadcasts over those of a.
Workload binary(ik_binary_op op, const Shape &shape, ik_dtype dtype = IK_F32) {
    const Operand a{dtype, shape, op == IK_POW ? 0.1 : -4}, b{dtype, {shape.back()}};
    return {.name = {ik_elementwise_family.ops[op].name, dtype, text(shape)},
            .operands = {{op == IK_LT ? IK_BOOL : dtype, shape}, a, b},
            .call = [=](auto *ctx, auto *t) { return ik_binary(ctx, op, &t[0], &t[1], &t[2]); },
            .tolerance = op == IK_POW ? 1e-6 : 0};
}

Workload power(ik_dtype dtype, double exponent, const char *name) {
    Workload w = binary(IK_POW, {small}, dtype);
    w.name.size += std::string("_") + name;
    w.operands[2] = {dtype, {}, exponent, exponent};
    return w;
}

Workload where(int64_t n) {
    const Operand x{IK_F32, {n}}, mask{IK_BOOL, {n}, 0, 2};
    return {.name = {"where", IK_F32, text({n})},
            .operands = {x, mask, x, x},
            .call = [](auto *ctx, auto *t) { return ik_where(ctx, &t[0], &t[1], &t[2], &t[3]); }};
}

Workload clamp(int64_t n) {
    const Operand x{IK_F32, {n}}, low{IK_F32, {}, -1, -1}, high{IK_F32, {}, 1, 1};
    return {.name = {"clamp", IK_F32, text({n}) + "_scalar_bounds"},
            .operands = {x, x, low, high},
            .call = [](auto *ctx, auto *t) { return ik_clamp(ctx, &t[0], &t[1], &t[2], &t[3]); }};
}

// x is [tokens, heads, 128], and the heads of a token share its angles.
Workload rotary(int64_t tokens, ik_dtype dtype, uint32_t flags) {
    const Operand x{dtype, {tokens, 32, 128}}, table{IK_F32, {tokens, 1, 64}, -1, 1};
    return {.name = {flags ? "rotary_interleaved" : "rotary", dtype, text(x.shape)},
            .operands = {x, x, table, table},
            .call = [=](auto *ctx, auto *t) {
                return ik_rotary(ctx, &t[0], &t[1], &t[2], &t[3], flags);
            }};
}

Workload cast(const Operand &x, ik_dtype to, const std::string &op = "cast", uint32_t flags = 0) {
    return {.name = {op + "_to_" + ik_dtype_name(to), x.dtype, text(x.shape)},
            .operands = {{to, x.shape}, x},
            .call = [=](auto *ctx, auto *t) { return ik_cast(ctx, &t[0], &t[1], flags); }};
}

} // namespace

void add_elementwise(Workloads &list) {
    for (const ik_binary_op op : {IK_ADD, IK_MUL, IK_LT, IK_MAXIMUM})
        for (const int64_t n : {small, large})
            list.add(binary(op, {n}), "arithmetic");
    list.add(binary(IK_ADD, {8}), "call");
    for (const ik_dtype dtype : {IK_BF16, IK_F16}) {
        list.add(binary(IK_ADD, {small}, dtype), "narrow");
        list.add(binary(IK_MUL, {odd}, dtype), "narrow");
    }
    for (const int64_t n : {small, odd}) {
        list.add(binary(IK_ADD, {n / 3, 3}), "broadcast");
        list.add(where(n), "where");
        for (const ik_dtype dtype : {IK_BF16, IK_F16, IK_F8E4M3, IK_F8E5M2})
            list.add(cast({IK_F32, {n}}, dtype), "narrow");
        list.add(unary(IK_EXP, n), "exp");
        for (const ik_unary_op op : {IK_SIGMOID, IK_SILU})
            list.add(unary(op, n), "sigmoid");
        list.add(unary(IK_TANH, n), "tanh");
        list.add(unary(IK_GELU, n), "gelu");
        list.add(binary(IK_POW, {n}), "pow");
        for (const ik_unary_op op : {IK_TANH, IK_ERF})
            list.add(unary(op, n, IK_F64), "pow");
        for (const ik_unary_op op : {IK_ERF, IK_GELU_TANH})
            list.add(unary(op, n), "erf");
    }
    for (const ik_unary_op op : {IK_LOG, IK_LOG1P, IK_EXPM1, IK_SIN, IK_COS})
        list.add(unary(op, small), "sleef");
    for (const ik_dtype dtype : {IK_F32, IK_F64})
        for (const auto &[exponent, name] :
             {std::pair{2.0, "square"}, {3.0, "cube"}, {-1.0, "reciprocal"}, {0.5, "root"}})
            list.add(power(dtype, exponent, name), "cliffs");

    for (const ik_dtype dtype : {IK_F32, IK_BF16}) {
        for (const ik_binary_op op : {IK_SWIGLU, IK_GEGLU, IK_GEGLU_TANH})
            list.add(binary(op, {14336}, dtype));
        for (const int64_t tokens : {1, 512})
            for (const uint32_t flags : {0U, uint32_t{IK_ROTARY_INTERLEAVED}})
                list.add(rotary(tokens, dtype, flags));
    }
    list.add(clamp(small));

    list.add(cast({IK_F32, {small}}, IK_I32, "cast_checked", IK_CAST_CHECKED));
    list.add(cast({IK_I32, {small}}, IK_I8, "cast_saturating", IK_CAST_SATURATE_INTEGERS));
    list.add(cast({IK_F32, {small}}, IK_F8E5M2, "cast_saturating", IK_CAST_SATURATE_FLOATS));
    list.add(cast({IK_F32, {1023}}, IK_BF16));
    list.add(cast(Operand{IK_F32, {256, 256}}.stored_as({1, 0}), IK_BF16, "cast_transposed"));
}

} // namespace bench
