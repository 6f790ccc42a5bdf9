// Matrix products.
#include "workload.h"

namespace bench {
namespace {

Workload product(const Operand &out, const Operand &a, const Operand &b, const std::string &size) {
    static const std::map<ik_dtype, double> tolerances{{IK_F64, 1e-13},  {IK_F32, 1e-5},
                                                       {IK_F16, 4e-3},   {IK_BF16, 2e-2},
                                                       {IK_C128, 1e-13}, {IK_C64, 1e-4}};
    return {.name = {"matmul", a.dtype, size},
            .operands = {out, a, b},
            .call = [](auto *ctx, auto *t) { return ik_matmul(ctx, &t[0], &t[1], &t[2]); },
            .flops = 2 * out.count() * a.shape.back(),
            .tolerance = tolerances.contains(out.dtype) ? tolerances.at(out.dtype) : 0};
}

// As in BLAS, an order of 't' stores it transposed.
Operand matrix(ik_dtype dtype, int64_t items, int64_t rows, int64_t columns, char order = 'n') {
    const Operand x{dtype, items > 1 ? Shape{items, rows, columns} : Shape{rows, columns}};
    return order == 'n' ? x : x.stored_as(items > 1 ? Axes{0, 2, 1} : Axes{1, 0});
}

struct Sizes {
    int64_t m, k, n;
    std::string orders = "nn"; // of a and b
    int64_t items = 1;
};

Workload matmul(ik_dtype dtype, const Sizes &s) {
    return product(matrix(dtype, s.items, s.m, s.n), matrix(dtype, s.items, s.m, s.k, s.orders[0]),
                   matrix(dtype, s.items, s.k, s.n, s.orders[1]),
                   (s.items > 1 ? std::to_string(s.items) + "_of_" : "") + text({s.m, s.k, s.n}) +
                       (s.orders == "nn" ? "" : "_" + s.orders));
}

Workload matvec(int64_t n, char order) {
    const Operand vector{IK_F32, {n}};
    return product(vector, matrix(IK_F32, 1, n, n, order), vector, text({n, n}) + "_" + order);
}

void add_cliffs(Workloads &list) {
    for (const ik_dtype dtype : {IK_C64, IK_C128})
        for (const Sizes &sizes :
             {Sizes{1, 131072, 1}, {512, 1, 512}, {512, 512, 1}, {1, 512, 512}})
            list.add(matmul(dtype, sizes), "cliffs");
    for (const Sizes &sizes :
         {Sizes{3, 131072, 1}, {2, 262144, 2}, {2, 262144, 2, "nt"}, {3, 131072, 3, "tn"}}) {
        Workload w = matmul(IK_F32, sizes);
        w.tolerance = 1e-4;
        list.add(w, "cliffs");
    }
    for (const char order : {'n', 't'}) {
        Workload w = matvec(1000, order);
        w.name.size += "_every_second";
        w.operands[1].spacing = 2;
        list.add(w, "cliffs");
    }
}

} // namespace

std::vector<Workload> products_of(const Extents &s) {
    std::vector<Workload> all{matmul(IK_F32, {s.m, s.k, s.n}),
                              matmul(IK_F32, {s.m, s.k, s.n, "nt"})};
    for (const ik_dtype dtype : {IK_F64, IK_BF16, IK_F16, IK_I8})
        all.push_back(matmul(dtype, {s.m, s.k, s.n}));
    for (const ik_dtype dtype : {IK_F32, IK_BF16, IK_F16, IK_I8})
        all.push_back(linear(dtype, dtype, s, "packed"));
    for (const int32_t bits : {4, 8})
        if (s.k % quantized_group == 0)
            all.push_back(quantized_linear(IK_F32, bits, s, "packed"));
    for (const ik_ggml_format format : {IK_GGML_Q4_0, IK_GGML_Q8_0, IK_GGML_Q4_K, IK_GGML_Q6_K})
        if (s.k % ik_ggml_block_length(format) == 0)
            all.push_back(ggml_linear(format, s, true));
    return all;
}

void add_products(Workloads &list) {
    add_cliffs(list);
    std::vector<Sizes> compared = {
        {256, 768, 3072, "nt"},   // a transformer's feed-forward layer, up
        {256, 3072, 768, "nt"},   // and down
        {16, 2048, 2048, "nt"},   // decoding a small batch
        {256, 64, 256, "nt", 12}, // attention scores
    };
    for (const int64_t n : {64, 128, 257, 512, 1024, 2048})
        compared.push_back({n, n, n});
    for (const char *orders : {"nt", "tn", "tt"})
        compared.push_back({512, 512, 512, orders});
    for (const Sizes &sizes : compared) {
        for (const ik_dtype dtype : {IK_F32, IK_F64, IK_BF16})
            list.add(matmul(dtype, sizes), "matmul");
        for (const ik_dtype dtype : {IK_F32, IK_F64})
            list.add(matmul(dtype, sizes), "matmul-reproducible");
    }
    for (const ik_dtype dtype : {IK_F32, IK_F64, IK_BF16, IK_F16, IK_I8, IK_I32})
        for (const int64_t n : {64, 256, 1024, 2048})
            list.add(matmul(dtype, {n, n, n}));

    for (const int64_t n : {8, 16})
        list.add(matmul(IK_F32, {n, n, n, "nn", 1024}), "matmul-other");
    for (const ik_dtype dtype : {IK_F16, IK_I32, IK_I64})
        list.add(matmul(dtype, {256, 256, 256}), "matmul-other");
    const Operand i8{IK_I8, {256, 256}};
    list.add(product({IK_I32, i8.shape}, i8, i8, "256x256x256_to_i32"), "matmul-other");

    for (const ik_dtype dtype : {IK_F32, IK_BF16, IK_F16, IK_F8E4M3})
        for (const char order : {'n', 't'})
            for (const int64_t m : {1, 4, 8})
                list.add(matmul(dtype, {m, 4096, 4096, {'n', order}}));

    for (const char order : {'n', 't'}) {
        list.add(matvec(4096, order), "matvec-reproducible");
        list.add(matvec(384, order), "matvec-reproducible-cached");
        for (const int64_t n : {4096, 384}) {
            list.add(matvec(n, order), "matvec");
            list.add(matmul(IK_F32, {1, n, n, {'n', order}}));
        }
    }
}

} // namespace bench
