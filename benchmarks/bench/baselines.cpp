// The libraries that isokern links or replaces, called directly on a workload's f32 operands.
#include "bench.h"

#include <cblas.h>
#include <dlfcn.h>
#if IK_WITH_ONEDNN
#include <oneapi/dnnl/dnnl.h>
extern "C" void omp_set_num_threads(int threads);
#endif

extern "C" {
#include "bare/loops.h"
}

namespace bench {
namespace {

float *floats(const ik_tensor &t) { return static_cast<float *>(t.data); }

// One matrix of a batch, as BLAS sees it.
struct Matrix {
    float *data;
    int rows, columns;
    bool transposed;

    Matrix(const ik_tensor &t, int64_t item)
        : data(floats(t) + item * t.strides[0]), rows(static_cast<int>(t.shape[t.ndim - 2])),
          columns(static_cast<int>(t.shape[t.ndim - 1])), transposed(t.strides[t.ndim - 1] != 1) {}
    int pitch() const { return transposed ? rows : columns; }
};

// Null if OpenBLAS is not installed. A link would make the packages depend on it, and installing it
// changes the BLAS of the whole system.
void *openblas_library() {
    static void *const library = dlopen("libopenblas.so.0", RTLD_NOW);
    return library;
}
#define OPENBLAS(function) \
    (reinterpret_cast<decltype(function) *>(dlsym(openblas_library(), #function)))

void openblas(Matrix out, Matrix a, Matrix b) {
    static const auto gemv = OPENBLAS(cblas_sgemv);
    static const auto gemm = OPENBLAS(cblas_sgemm);
    const auto order = [](bool transposed) { return transposed ? CblasTrans : CblasNoTrans; };
    if (a.rows == 1)
        gemv(b.transposed ? CblasColMajor : CblasRowMajor, CblasTrans, b.rows, b.columns, 1, b.data,
             b.pitch(), a.data, 1, 0, out.data, 1);
    else
        gemm(CblasRowMajor, order(a.transposed), order(b.transposed), a.rows, b.columns, b.rows, 1,
             a.data, a.pitch(), b.data, b.pitch(), 0, out.data, out.pitch());
}

Benchmark on_gemm(Workload workload, const char *label, void gemm(Matrix, Matrix, Matrix)) {
    workload.call = [=](auto *, const ik_tensor *t) {
        for (int64_t i = 0; i < (t->ndim == 3 ? t->shape[0] : 1); i++)
            gemm({t[0], i}, {t[1], i}, {t[2], i});
        return IK_OK;
    };
    return of_workload(workload, label);
}

Benchmark on_sleef(Workload workload, ik_level level, bare_sleef_fn *loop) {
    workload.call = [=](auto *, const ik_tensor *t) {
        loop(floats(t[0]), floats(t[1]), small);
        return IK_OK;
    };
    return of_workload(workload, std::string("sleef_") + ik_level_name(level));
}

} // namespace

void add_baselines(Benchmarks &list, const Workload &workload) {
    if (workload.name.dtype != IK_F32)
        return;
    if (workload.name.op == "matmul" && workload.operands[0].shape.size() > 1) {
        if (openblas_library()) {
            OPENBLAS(openblas_set_num_threads)(threads());
            list.push_back(on_gemm(workload, "openblas", openblas));
        }
#if IK_WITH_ONEDNN
        omp_set_num_threads(threads());
        list.push_back(on_gemm(workload, "onednn", [](Matrix out, Matrix a, Matrix b) {
            dnnl_sgemm(a.transposed ? 'T' : 'N', b.transposed ? 'T' : 'N', a.rows, b.columns,
                       b.rows, 1, a.data, a.pitch(), b.data, b.pitch(), 0, out.data, out.pitch());
        }));
#endif
    }
    IK_FOR_EACH_LEVEL(level) {
        const bare_loops *bare = bare_loops_of(level);
        if (bare && workload.operands[0].count() == small && bare->sleef(workload.name.op.c_str()))
            list.push_back(on_sleef(workload, level, bare->sleef(workload.name.op.c_str())));
    }
}

} // namespace bench
